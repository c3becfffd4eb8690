import { expect, prepared, type Studio, test } from "./support/studio";

/** The dark pixels of a ghost's outline, level with the dot and ahead of it. */
async function ghostPixels(studio: Studio) {
  const dot = await studio.find(255, 0, 0);
  return studio.map.locator("canvas").evaluate((canvas: HTMLCanvasElement, { x, y }) => {
    const { data } = canvas.getContext("2d").getImageData(x + 60, y - 10, 300, 20);
    const isDark = (red: number, at: number) => at % 4 === 0 && red < 110 && data[at + 3] > 128;
    return data.filter(isDark).length;
  }, dot);
}

test("a reel is compared with others", async ({ studio, page }) => {
  await studio.open("dot.reel");

  await test.step("a second reel gives the first differing tick, ghosts and downloads", async () => {
    await studio.goTo(42);
    await page.getByLabel("Compare with another reel").setInputFiles(prepared("dot-ahead.reel"));
    const panel = studio.region("Comparison");
    await expect(panel).toHaveAttribute("data-outcome", "different");
    await expect(panel).toContainText("Second reel: verified");
    await expect(panel.getByRole("row", { name: /^count/ })).toHaveText("count4247");
    await expect(studio.map).toContainText("Ghosts: where dot-ahead.reel differs");
    await expect.poll(() => ghostPixels(studio)).toBeGreaterThan(10);
    await studio.goTo(41);
    expect(await ghostPixels(studio)).toBe(0);
    await panel.getByRole("button", { name: "Go to tick 42" }).click();
    await expect(studio.slider).toHaveValue("42");
    await studio.expectAccessible();

    const shareable = JSON.parse(await studio.download("Download comparison"));
    expect([shareable.reason, shareable.divergence]).toEqual(["inputs", { tick: 42 }]);
    expect(await studio.download("Comparison as HTML")).not.toContain(">47<");
    await panel.getByLabel("Values").check();
    const { divergence } = JSON.parse(await studio.download("Download comparison"));
    expect(divergence.fields).toContainEqual({
      path: "count",
      tick: 42,
      recorded: 42,
      replayed: 47,
    });
    expect(await studio.download("Comparison as HTML")).toContain(">47<");

    await page.setViewportSize({ width: 900, height: 650 });
    await expect(panel.getByRole("row", { name: /^count/ })).toBeInViewport({ ratio: 1 });
    const [canvas, key] = [studio.map.locator("canvas"), studio.map.getByText("Ghosts:")];
    const { y, height } = await canvas.boundingBox();
    expect((await key.boundingBox()).y).toBeGreaterThanOrEqual(y + height);
    const cutOff = (all: Element[]) =>
      all.filter((each) => each.scrollWidth > each.clientWidth).length;
    expect(await page.locator(".file-name, .summary").evaluateAll(cutOff)).toBe(0);

    await studio.button("Stop comparing").click();
    await expect(panel).toHaveCount(0);
    expect(await ghostPixels(studio)).toBe(0);
    await studio.expectWorkers(2); // the inspector, and the verifier for a next reel
  });

  await test.step("an equal reel and a damaged one each get their own answer", async () => {
    const [input, panel] = [
      page.getByLabel("Compare with another reel"),
      studio.region("Comparison"),
    ];
    await input.setInputFiles(prepared("dot.reel"));
    await expect(panel).toHaveAttribute("data-outcome", "equal");
    await input.setInputFiles(prepared("damaged.reel"));
    await expect(panel).toHaveAttribute("data-outcome", "damaged");
    await studio.expectVerdict("verified");
  });
});
