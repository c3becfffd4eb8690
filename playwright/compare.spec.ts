import { expect, prepared, test } from "./support/studio";

test("a second reel gives the first differing tick, ghosts and downloads", async ({
  studio,
  page,
}) => {
  await studio.open("dot.reel");
  await studio.goTo(41);
  const before = await studio.picture();
  await studio.goTo(42);
  const alone = await studio.picture();
  await page.getByLabel("Compare with another reel").setInputFiles(prepared("dot-ahead.reel"));
  const panel = studio.region("Comparison");
  await expect(panel).toHaveAttribute("data-outcome", "different");
  await expect(panel).toContainText("Second reel: verified");
  await expect(panel.getByRole("row", { name: /^count/ })).toHaveText("count4247");
  await expect(studio.map).toContainText("Ghosts: where dot-ahead.reel differs");
  await expect.poll(async () => (await studio.picture()) === alone).toBe(false);
  await studio.goTo(41);
  expect(await studio.picture()).toBe(before);
  await panel.getByRole("button", { name: "Go to tick 42" }).click();
  await expect(studio.slider).toHaveValue("42");
  await studio.expectAccessible();

  const shareable = JSON.parse(await studio.download("Download comparison"));
  expect([shareable.reason, shareable.divergence]).toEqual(["inputs", { tick: 42 }]);
  expect(await studio.download("Comparison as HTML")).not.toContain(">47<");
  await panel.getByLabel("Values").check();
  const { divergence } = JSON.parse(await studio.download("Download comparison"));
  expect(divergence.fields).toContainEqual({ path: "count", tick: 42, recorded: 42, replayed: 47 });
  expect(await studio.download("Comparison as HTML")).toContain(">47<");

  await studio.button("Stop comparing").click();
  await expect(panel).toHaveCount(0);
  expect(await studio.picture()).toBe(alone);
  await studio.expectWorkers(1);
});

test("an equal reel and a damaged one each get their own answer", async ({ studio, page }) => {
  await studio.open("counter.reel");
  const [input, panel] = [
    page.getByLabel("Compare with another reel"),
    studio.region("Comparison"),
  ];
  await input.setInputFiles(prepared("counter.reel"));
  await expect(panel).toHaveAttribute("data-outcome", "equal");
  await input.setInputFiles(prepared("damaged.reel"));
  await expect(panel).toHaveAttribute("data-outcome", "damaged");
  await studio.expectVerdict("verified");
});
