import { expect, test } from "./support/studio";

test.describe("on a phone", () => {
  test.use({
    viewport: { width: 360, height: 740 },
    deviceScaleFactor: 3,
    hasTouch: true,
    isMobile: true,
  });

  test("panels stack, and touch scrubs and pinches", async ({ studio, page, context }) => {
    const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - 360);
    expect(await overflow()).toBe(0);
    await studio.open("garden.reel");
    expect(await overflow()).toBe(0);
    const [map, lanes] = [studio.map.locator("canvas"), studio.timeline.locator("canvas").last()];
    await expect(map).toHaveJSProperty("width", 360 * 3);
    await expect(studio.button("Play")).toBeInViewport();
    const tops = await Promise.all(
      [studio.map, studio.timeline, studio.snapshot].map(
        async (each) => (await each.boundingBox()).y,
      ),
    );
    expect(tops).toEqual(tops.toSorted((a, b) => a - b));

    const devtools = await context.newCDPSession(page);
    const swipe = async (y: number, ...fingers: [from: number, to: number][]) => {
      for (let step = 0; step <= 5; step++) {
        const touchPoints = fingers.map(([from, to], id) => ({
          id,
          y,
          x: from + ((to - from) * step) / 5,
        }));
        await devtools.send("Input.dispatchTouchEvent", {
          type: step ? "touchMove" : "touchStart",
          touchPoints,
        });
      }
      await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await swipe((await lanes.boundingBox()).y + 10, [120, 170]);
    expect(Number(await studio.slider.inputValue())).toBeCloseTo(70, -1);

    const small = await studio.find(255, 0, 0);
    await swipe((await map.boundingBox()).y + small.y, [150, 120], [210, 240]);
    expect((await studio.find(255, 0, 0)).area).toBeGreaterThan(small.area * 3);
    await studio.expectAccessible();
  });
});
