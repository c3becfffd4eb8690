import { expect, test } from "./support/studio";

test("a run without a map is stepped through, plotted and played", async ({ studio, page }) => {
  await page.clock.install();
  await page.reload();
  await studio.open("counter.reel");

  await test.step("keys, buttons and the tick field move the playhead", async () => {
    await expect(studio.map).toHaveCount(0);
    await expect(
      page.locator(".area-main").getByRole("region", { name: "Snapshot" }),
    ).toBeVisible();

    for (const [key, tick] of [
      ["End", 100],
      ["ArrowLeft", 99],
      ["Home", 0],
      ["Shift+ArrowRight", 30],
    ]) {
      await page.keyboard.press(key);
      await expect(studio.slider).toHaveValue(String(tick));
    }
    await studio.button("Next tick").click();
    await expect(studio.field("count")).toHaveText("count 31 was 30");
    await expect(studio.timeline).toContainText("0:15.5"); // each tick was given half a second

    const field = page.getByRole("textbox", { name: "Tick" });
    for (const [typed, tick] of [
      ["42", 42],
      ["soon", 42],
      ["1,000", 100],
      ["7", 7],
    ]) {
      await field.fill(typed);
      await field.press("Enter");
      await expect(studio.slider).toHaveValue(String(tick));
    }

    await page.keyboard.press("?");
    await expect(page.getByRole("dialog")).toContainText("Play or pause");
    await studio.expectAccessible();
    await page.keyboard.press("Escape");
    await expect(page.getByRole("dialog")).toBeHidden();
  });

  await test.step("without a map, watches are the main view", async () => {
    await studio.goTo(0);
    await studio.button("Pin count").click();
    const plots = studio.region("Plots");
    await expect(plots.locator(".watch-value")).toHaveText("0");
    const canvas = plots.getByRole("img", { name: "count over the run" });
    const { width } = await canvas.boundingBox();
    await canvas.click({ position: { x: width / 2, y: 40 } });
    await expect(studio.slider).toHaveValue("50");
    await expect(plots.locator(".watch-value")).toHaveText("50");
    await expect(studio.field("count")).toContainText("count 50"); // the snapshot has moved to a tab
    await studio.watch("tick if tick < 90 else math.nan");
    await expect(plots.locator(".legend")).toHaveText("nan");
    await studio.expectAccessible();
  });

  await test.step("playing follows the recorded time at each speed", async () => {
    await page.clock.pauseAt(await page.evaluate(() => Date.now() + 1000));
    for (const [speed, ticks] of [
      ["½×", 2],
      ["1×", 4],
      ["2×", 8],
      ["4×", 16],
      ["16×", 64],
    ]) {
      await page.getByLabel("Speed").selectOption({ label: speed });
      await studio.button("First tick").click();
      await page.keyboard.press("Space");
      await page.clock.runFor(2024);
      await page.keyboard.press("Space");
      await expect(studio.slider).toHaveValue(String(ticks));
    }
    await studio.button("Play").click();
    await page.clock.runFor(3000);
    await expect(studio.slider).toHaveValue("100");
    await expect(studio.button("Play")).toBeVisible();
  });
});

test("100,000 moments are grouped, listed in part, and searched", async ({ studio, page }) => {
  await studio.open("chatty.reel");
  await expect(studio.moments.getByRole("heading")).toHaveText("Moments 100,001");
  expect(await studio.moments.getByRole("listitem").count()).toBeLessThan(40);
  await page.keyboard.press("End");
  await expect(studio.moments.getByText("line 99999")).toBeInViewport();
  await page.getByLabel("Search moments").fill("line 54321");
  await studio.moments.getByText("line 54321").click();
  await expect(studio.slider).toHaveValue("1087");

  const lanes = studio.timeline.locator("canvas").last();
  const { width } = await lanes.boundingBox();
  const groupSize = async () => {
    for (let x = width / 2; x < width; x += 7) {
      await lanes.hover({ position: { x, y: 30 } });
      const [text] = await page.getByRole("tooltip").allInnerTexts();
      if (text) return Number(text.match(/([\d,]+) marks/)[1].replace(",", ""));
    }
  };
  const whole = await groupSize();
  await page.mouse.wheel(0, -900);
  await expect.poll(groupSize).toBeLessThan(whole / 5);

  const tickInTheMiddle = async () => {
    await lanes.click({ position: { x: width / 2, y: 10 } });
    return Number(await studio.slider.inputValue());
  };
  const before = await tickInTheMiddle();
  await page.mouse.wheel(400, 0);
  await expect.poll(tickInTheMiddle).toBeGreaterThan(before + 40);
  await studio.button("Show all ticks").click();
  expect(await tickInTheMiddle()).toBeCloseTo(1000, -1);
});
