import { expect, test } from "./support/studio";

test("a long reel scrubs while it is checked, and can be cancelled", async ({ studio, page }) => {
  await studio.choose("slow.reel");
  await expect(studio.map).toBeVisible();
  const progress = page.getByRole("progressbar", { name: "Ticks checked" });
  await expect.poll(async () => Number(await progress.getAttribute("value"))).toBeGreaterThan(300);
  await studio.goTo(105);
  await expect(studio.field("count")).toContainText("count 105");
  await expect(studio.map).not.toContainText("checked");
  await expect.poll(() => studio.find(255, 0, 0)).not.toBeNull();
  const at105 = await studio.picture();

  await studio.goTo(29_705); // the dot goes round every 20 ticks
  await expect(studio.map).toContainText("Not yet checked");
  await expect.poll(() => studio.picture()).toBe(at105);
  await expect(studio.status).not.toHaveAttribute("data-verdict");
  await studio.expectWorkers(2);
  await studio.expectAccessible();

  await studio.button("Cancel").click();
  await studio.expectVerdict("interrupted");
  await studio.expectWorkers(1);
  await expect(studio.map).toContainText("Not checked");
  const report = await studio.report();
  expect(report).toMatchObject({
    verdict: "interrupted",
    ticks: 30_000,
    program: { name: "Slow" },
  });
  expect(report.ticks_checked).toBeGreaterThan(300);
  expect(report.ticks_checked).toBeLessThan(30_000);

  await studio.button("Verify again").click();
  await expect(progress).toBeVisible();
  await studio.open("counter.reel"); // in the middle of the other
  await expect(studio.field("count")).toBeVisible();
  await studio.expectWorkers(2); // its inspector, and its verifier for a next reel
});

test("the verdict of a long reel does not wait for its film", async ({ studio }) => {
  await studio.open("slow-to-draw.reel");
  await expect(studio.moments).toContainText("Nearly there");
  await expect(studio.timeline).toContainText("The rest is being drawn.");
  await studio.button("Stop drawing").click();
  await studio.expectWorkers(2); // the inspector, and the verifier for a next reel

  await studio.goTo(105);
  await expect.poll(() => studio.find(255, 0, 0)).not.toBeNull();
  await studio.goTo(2905);
  await expect(studio.field("count")).toContainText("count 2905");
  await expect(studio.map).not.toContainText("Replaying");
  await expect(studio.map).not.toContainText("may not be as recorded");
  await expect(studio.page.locator(".banner")).toHaveCount(0);

  // Its draw() changes the run at a tick that the verifier did not draw.
  await studio.button("Draw the rest").click();
  await expect(studio.page.locator(".banner")).toContainText("matching the reel at tick 2,001");
  await expect(studio.timeline).not.toContainText("are known up to");
  await studio.goTo(2100);
  await expect(studio.map).toContainText("may not be as recorded");
  await expect(studio.field("count")).toContainText("count 2100");
  await studio.expectVerdict("verified");
  await studio.expectWorkers(2);
});

test("a program that hangs is stopped after 60 seconds, and one that dies is interrupted", async ({
  studio,
  page,
}) => {
  await page.clock.install();
  await page.reload();
  await studio.choose("hangs.reel");
  await expect(studio.field("count")).toBeVisible();
  await studio.goTo(10);
  await expect(studio.field("count")).toContainText("count 10");
  await page.clock.fastForward(30_000);
  await expect(studio.button("Cancel")).toBeVisible();
  await page.clock.fastForward(31_000);
  await studio.expectVerdict("interrupted");
  await expect(page.locator(".banner")).toContainText("no progress for 60 seconds");

  // The inspector meets the same loop, and has to give way to the next question.
  await studio.goTo(80);
  await page.waitForTimeout(500);
  await studio.goTo(20);
  await expect(studio.field("count")).toContainText("count 20");

  await studio.open("dies.reel", "interrupted");
  await expect(page.locator(".banner")).toContainText("Python stopped while replaying");
  await studio.open("counter.reel");
});

test.describe("without the files of Python", () => {
  test.use({ serviceWorkers: "block" });

  test("the page says that it did not start, and tries again", async ({
    studio,
    page,
    context,
  }) => {
    await context.route("**/*.wasm", (route) => route.fulfill({ status: 404 }));
    await page.reload();
    await studio.open("counter.reel", "interrupted");
    await expect(page.getByRole("main")).toContainText("Python did not start");
    await context.unroute("**/*.wasm");
    await studio.button("Verify again").click();
    await studio.expectVerdict("verified");
  });
});
