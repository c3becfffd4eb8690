import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync, zipSync } from "fflate";
import { python, root } from "../scripts/setup.js";
import { expect, MARKUP, prepared, Studio, test } from "./support/studio";

test("each kind of file gets its verdict, and another opens after it", async ({ studio, page }) => {
  await studio.open("damaged.reel", "damaged");
  await expect(page.getByRole("main")).toContainText("fails its checksum");
  expect(await studio.report()).toMatchObject({ verdict: "damaged", file: "damaged.reel" });
  await studio.expectWorkers(1); // the verifier stays for a next reel, and no inspector starts
  await studio.expectAccessible();

  await studio.open("report.json", "unsupported");
  await expect(page.getByRole("main")).toContainText("This is a JSON file");
  await studio.open("unsealed.reel", "incomplete");
  await expect(studio.slider).toHaveAttribute("max", "100");
  await studio.open("counter.reel", "verified");
  await expect(page.locator(".banner")).toHaveCount(0);

  await test.step("the page's report is the command line's", async () => {
    const program = join(root, "playwright/programs/counters.py:Counter");
    const command = [
      "-m",
      "tickreel",
      "verify",
      prepared("counter.reel"),
      "--json",
      "--program",
      program,
    ];
    const native = JSON.parse(execFileSync(python, command).toString());
    expect(await studio.report()).toEqual({
      ...native,
      replayed_on: expect.stringContaining("wasm32"),
    });
  });
});

test("values reach a report only as details, and stay text", async ({ studio, page, context }) => {
  await studio.open("drifts.reel", "diverged");
  await expect(page.locator(".banner")).toContainText("the source is the same, but");
  await expect(studio.region("Divergence")).toContainText("<script>window.hacked=1</script>");
  expect(await studio.download()).not.toContain("native");
  expect(await studio.download("Download as HTML")).not.toContain("native");

  await page.getByLabel("Details").check();
  expect((await studio.report()).divergence).toEqual({
    tick: 137,
    fields: [
      {
        path: "word",
        tick: 450,
        recorded: "<b>native</b>",
        replayed: "<script>window.hacked=1</script>",
      },
    ],
  });
  const reader = await context.newPage();
  await reader.setContent(await studio.download("Download as HTML"));
  await expect(reader.getByRole("row", { name: /word/ })).toContainText("'<b>native</b>'");
  await expect(reader.locator("td b, script")).toHaveCount(0);
  await new Studio(reader).expectAccessible();
});

test("a recorded crash comes again, with its traceback", async ({ studio }) => {
  await studio.open("crashes.reel", "verified");
  await expect(studio.region("Crash")).toContainText('raise KeyError("the secret door")');
  expect((await studio.report()).crash).toEqual({ tick: 40, type: "KeyError" });
  await studio.button("Go to tick 39").click();
  await expect(studio.field("count")).toContainText("count 39");
});

test("an error outside a step is shown with its traceback", async ({ studio }) => {
  await studio.open("error.reel", "incomplete");
  await expect(studio.region("Recorded error")).toContainText("frames_a_second = 1 / 0");
  expect((await studio.report()).error).toEqual({ tick: 12, type: "ZeroDivisionError" });
  await studio.button("Go to tick 12").click();
  await expect(studio.field("count")).toContainText("count 12");
});

test("a reel without its program shows what it holds", async ({ studio, page }) => {
  await studio.open("stranger.reel", "unsupported");
  await expect(page.locator(".banner")).toContainText("This reel is not verified");
  await expect(page.locator(".banner")).toContainText("tickreel studio --program");
  await expect(page.getByRole("tabpanel")).toContainText("Stranger, revision 1");
  await expect(studio.moments).toContainText("'wave'");
  await expect(studio.moments).toContainText(`Hello ${MARKUP}`);
  await studio.goTo(250);
  await expect(studio.snapshot).toContainText("the reel stores for tick 200");
  await expect(studio.field("tick")).toHaveText("tick 200");
  await studio.tab("Jobs");
  await expect(page.getByRole("tabpanel")).toContainText("You are a gardener.");
  await studio.expectAccessible();
});

test("another revision is used only when asked, and the use of a missing module is named", async ({
  studio,
  page,
}) => {
  await studio.open("older.reel", "unsupported");
  await studio.button("Use the installed revision").click();
  await studio.expectVerdict("verified");

  await studio.open("needy.reel", "unsupported");
  await expect(page.locator(".banner")).toContainText(
    "The program uses pwd.getpwuid, and the browser cannot have pwd",
  );
});

test("a draw that raises does not touch the verdict", async ({ studio }) => {
  await studio.open("bad-draw.reel", "verified");
  await studio.map.getByText("draw() raised at tick 5").click();
  await expect(studio.map.getByText("ZeroDivisionError")).toBeVisible();
});

test("a file that was not packed is named as the cause", async ({ studio, page }) => {
  await studio.open("reads.reel", "diverged");
  await expect(page.getByRole("main")).toContainText("so pack it with --data");
});

test("a zipped reel or series opens like any other", async ({ studio, page, site }) => {
  const bytes = (name: string) => readFileSync(prepared(name));
  const file = (name: string, data: Uint8Array) => ({
    name,
    mimeType: "",
    buffer: Buffer.from(data),
  });
  const reel = bytes("counter.reel");
  const finder = {
    "bug/run.reel": reel,
    "bug/shot.png": reel.subarray(1),
    "__MACOSX/bug/._run.reel": reel,
  };
  await page.route("**/bug.zip", (route) => route.fulfill({ body: Buffer.from(zipSync(finder)) }));
  await page.goto(`${site.url}?reel=bug.zip`);
  await studio.expectVerdict("verified");
  expect(await studio.report()).toMatchObject({ file: "bug.zip" });
  await page
    .getByLabel("Compare with another reel")
    .setInputFiles(file("run.reel.gz", gzipSync(reel)));
  await expect(page.getByRole("tabpanel")).toContainText("The runs have the same");

  await page.route("**/holed.series.gz", (route) =>
    route.fulfill({ body: Buffer.from(gzipSync(bytes("holed.series"))) }),
  );
  await page.goto(`${site.url}?reel=holed.series.gz#take=2&tick=25`);
  await expect(studio.slider).toHaveValue("25");
  await studio.expectVerdict("incomplete");
  await expect(studio.region("Series")).toContainText("Take 2 of 4");
});
