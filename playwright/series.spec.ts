import { expect, MARKUP, prepared, test } from "./support/studio";

test("a series is handed over once, and shows its takes and what it lacks", async ({
  studio,
  page,
  site,
}) => {
  const problem = "This link has been used; replay from the owner's page.";
  let fetches = 0;
  const isHandoff = ({ pathname }: URL) => pathname.includes("/handoff/");
  await page.route(isHandoff, (route) =>
    route.fulfill(
      fetches++ ? { status: 410, json: { problem } } : { path: prepared("holed.series") },
    ),
  );
  await page.goto(`${site.url}?reel=../handoff/ticket/holed.series#take=2&tick=25`);
  const series = studio.region("Series");
  await expect(series).toContainText(`Take 2 of 4 ${MARKUP} Recovered`);
  await expect(series).toContainText("Take 3 was removed.");
  await expect(series).toContainText("ticks 41 to 60 are missing");
  await expect(studio.slider).toHaveValue("25");
  await studio.expectVerdict("incomplete");
  const { takes, joins } = await studio.report();
  const verdicts = takes.map(({ report }) => report?.verdict);
  expect(verdicts).toEqual(["verified", "verified", undefined, "verified"]);
  expect(joins.map(({ status }) => status)).toEqual(["holds", "gap"]);

  await studio.button("Next take").click();
  await expect(series).toContainText("Take 4 of 4 Dawn Verified");
  await expect(studio.slider).toHaveValue("60");
  await expect(studio.button("Next take")).toBeDisabled();
  await studio.expectVerdict("incomplete");
  await studio.button("All takes").click();
  await expect(series.getByRole("listitem").nth(2)).toContainText("Removed");
  await studio.expectAccessible();
  await studio.button("Previous take").click();
  await expect(series).toContainText("Take 2 of 4");
  expect(fetches).toBe(1);

  await page.reload();
  await expect(page.getByRole("alert")).toContainText(problem);
});
