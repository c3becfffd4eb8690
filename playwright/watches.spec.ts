import { join } from "node:path";
import { root } from "../scripts/setup.js";
import { expect, MARKUP, test } from "./support/studio";

test("a watch has a value at every tick, and Find lists where it turns true", async ({
  studio,
  page,
}) => {
  await studio.open("dot.reel");
  const before = await studio.picture(studio.timeline);
  const watch = await studio.watch("state.count * 10 + tick");
  await studio.goTo(7);
  await expect(watch.locator(".watch-value")).toHaveText("77");
  await studio.goTo(100);
  await expect(watch.locator(".watch-value")).toHaveText("1,100");
  await expect(studio.timeline.locator(".lane-scale span")).toHaveText(["1,100", "0"]);
  await expect(studio.timeline).toContainText("state.count * 10 + tick");
  expect(await studio.picture(studio.timeline)).not.toBe(before);

  const found = await studio.watch("state['count'] % 40 >= 37", "Find");
  await expect(found).toContainText("It becomes true 2 times.");
  const ticks = found.getByRole("button", { name: /^Tick/ });
  await expect(ticks).toHaveText(["Tick 37 for 3 ticks", "Tick 77 for 3 ticks"]);
  await ticks.last().click();
  await expect(studio.slider).toHaveValue("77");
  await expect(await studio.watch("tick < 0", "Find")).toContainText("It is never true.");
  await page.setViewportSize({ width: 1360, height: 600 });
  await studio.watch("-tick");
  await expect(studio.button(/more lanes$/)).toBeVisible();
  await studio.expectAccessible();
  await studio.button(/more lanes$/).click();
  await expect(studio.timeline.getByText("Marks")).toBeInViewport();

  await studio.button("Remove state.count * 10 + tick").click();
  await expect(studio.timeline).not.toContainText("state.count * 10");
  expect(page.url()).not.toContain("count");
});

test("a mistyped or endless expression gets a message, and the studio goes on", async ({
  studio,
  page,
}) => {
  await studio.open("dot.reel");
  await expect(await studio.watch("state.count +")).toContainText(
    "This is not a Python expression",
  );
  await expect(await studio.watch("state.cont")).toContainText("there is no field 'cont'");
  await expect(await studio.watch("count * 1")).toContainText("as in state.count");

  const endless = await studio.watch("all(iter(lambda: 1, 0))");
  await expect(studio.timeline.getByRole("img", { name: "Replaying" })).toBeVisible();
  await studio.tab("Snapshot");
  await studio.goTo(12);
  await expect(studio.field("count")).toContainText("count 12");
  await studio.tab("Watches");
  await expect(endless).toContainText("look for an endless loop in the expression");

  // A new verification keeps it stopped.
  const rules = join(root, "playwright/programs/counters.py");
  await studio.button("Add program").click();
  await page.getByLabel("Choose program files").setInputFiles(rules);
  await studio.button("Add and run").click();
  await expect(studio.region("Added files")).toBeVisible();
  await expect(endless).toBeVisible();
  expect(await endless.innerText()).toContain("Run again");
  await expect((await studio.watch("-tick")).locator(".watch-value")).toHaveText("-12");
  await studio.expectVerdict("verified");
});

test("a pinned field is never run, and Last changed finds the tick that wrote it", async ({
  studio,
  page,
}) => {
  await studio.open("garden.reel");
  await studio.goTo(250);
  await expect(studio.snapshot).toContainText("State at tick 250");
  await studio.button(/^Pin heard\W.*img/).click();
  await studio.button(/^Last changed: heard\W.*img/).click();
  await expect(studio.slider).toHaveValue("21");
  await expect(studio.snapshot).toContainText("changed at tick 21");
  await studio.button(/^Last changed: heard\W.*img/).click();
  await expect(studio.slider).toHaveValue("11");
  await studio.button("Last changed: rows").first().click();
  await expect(studio.snapshot).toContainText("It has no earlier change");

  await studio.tab("Watches");
  await expect(studio.region("Watches")).toContainText("<b>bold</b>");
  await expect(studio.region("Watches").locator(".watch-value")).toHaveText("ok");
  await expect((await studio.watch("next(iter(state.heard))")).locator(".watch-value")).toHaveText(
    MARKUP,
  );
  expect(await page.evaluate(() => window.hacked)).toBeUndefined();
});

test("without a map, watches are the main view", async ({ studio }) => {
  await studio.open("counter.reel");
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

test("a link opens at its moment, and a link's expression is never run", async ({
  studio,
  page,
  site,
  context,
}) => {
  await studio.button("Courier town").click();
  await studio.expectVerdict("verified");
  await studio.goTo(700);
  await page.getByLabel("Place", { exact: true }).selectOption("town");
  await studio.region("Actors").getByRole("button", { name: "Ada" }).click();
  await expect(page).toHaveURL(/\?sample=courier#tick=700.*actor=ada/);
  const [link, picture] = [page.url(), await studio.picture()];

  await page.goto("about:blank");
  await page.goto(`${link}&watch=tick&expression=tick`);
  await studio.expectVerdict("verified");
  await expect(studio.slider).toHaveValue("700");
  await expect(studio.snapshot.getByRole("heading")).toContainText("Ada");
  await expect.poll(async () => (await studio.picture()) === picture).toBe(true);
  await studio.tab("Watches");
  await expect(studio.region("Watches").getByRole("listitem")).toHaveCount(0);

  const other = await context.newPage();
  await other.goto(`${site.url}?reel=${site.url.replace("127.0.0.1", "localhost")}a.reel`);
  await expect(other.getByRole("alert")).toContainText("it is not on this site");
});
