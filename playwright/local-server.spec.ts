import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test as base } from "@playwright/test";
import { python, root } from "../scripts/setup.js";
import { startStudio } from "./support/commands";
import { expect, prepared, Studio } from "./support/studio";

const test = base.extend<{ serve(...args: string[]): Promise<string> }>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from it
  serve: async ({}, use) => {
    let server: Awaited<ReturnType<typeof startStudio>> | undefined;
    await use(async (...args) => {
      server = await startStudio(...args, "--port", "0");
      return server.url;
    });
    await server?.stop();
  },
});

for (const flags of [[], ["--native"]]) {
  test(`${["studio", ...flags].join(" ")} verifies each save, and keeps the playhead`, async ({
    page,
    serve,
  }, info) => {
    const [studio, game] = [new Studio(page), info.outputPath("walker.py")];
    const rules = readFileSync(join(root, "playwright/programs/walker.py"), "utf8");
    writeFileSync(game, rules);
    await page.goto(await serve(prepared("walker.reel"), "--program", `${game}:Walker`, ...flags));
    await studio.expectVerdict("verified");
    await studio.goTo(20);
    const value = (await studio.watch("state.x")).locator(".watch-value");
    await expect(value).toHaveText("40");

    // Once is enough for what does not depend on where Python runs, and a local one starts sooner.
    const isNative = flags.includes("--native");
    if (isNative) {
      await studio.tab("Console");
      await expect(await studio.enter("mine = sim.x; mine")).toHaveText("40");
      await studio.tab("Watches");
    }
    const added = studio.region("Added files");
    if (!isNative) {
      await studio.button("Add program").click();
      await page.getByLabel("Choose program files").setInputFiles(game);
      await studio.button("Add and run").click();
      await expect(added).toContainText("Using added files: walker.py.");
    }
    writeFileSync(game, rules.replace("+= 2", "+= 3"));
    await studio.expectVerdict("diverged");
    if (!isNative) await expect(added).toContainText("no longer used: walker.py");
    await expect(studio.slider).toHaveValue("20");
    await expect(value).toHaveText("60");
    if (isNative) {
      await page.getByLabel("Compare with another reel").setInputFiles(prepared("walker.reel"));
      await expect(studio.region("Comparison")).toBeVisible();
      await expect(studio.region("Divergence")).toBeVisible();
      await studio.button("Stop comparing").click();

      await studio.tab("Console");
      await expect(studio.console.getByRole("log")).toContainText(/mine40.*Python started anew/);
      await studio.console.getByLabel("Python").press("ArrowUp");
      await expect(studio.console.getByLabel("Python")).toHaveValue("mine = sim.x; mine");
      await expect(await studio.enter("sim.x, 'mine' in dir()")).toContainText("(60, False)");
      await studio.tab("Watches");
    }

    writeFileSync(game, rules.replace("+= 2", "+="));
    await expect(page.getByRole("alert")).toContainText("SyntaxError");
    writeFileSync(game, rules);
    await studio.expectVerdict("verified");
    await expect(page.getByRole("alert")).toHaveCount(0);
    await expect(value).toHaveText("40");

    await test.step("a save that is still loading, or does not load, is never verified", async () => {
      writeFileSync(game, `while True: pass\n${rules}`);
      await expect(studio.status).toHaveText("Out of date");
      await expect(studio.button("Download report")).toBeHidden();
      writeFileSync(game, rules.replace("+= 2", "+="));
      await expect(page.getByRole("alert")).toContainText("SyntaxError");
      await page.reload();
      await studio.expectVerdict("outdated");
    });
  });
}

test("a Mesa model replays through --native, and the page says so", async ({
  page,
  serve,
  browser,
}, info) => {
  const [studio, folder] = [new Studio(page), info.outputPath("model")];
  cpSync(join(root, "examples/mesa_model"), folder, { recursive: true });
  execFileSync(python, ["fireflies.py"], { cwd: folder });
  const args = [join(folder, "fireflies.reel"), "--program", join(folder, "fireflies.py")];
  const url = await serve(...args, "--native");
  await page.goto(url);
  await studio.expectVerdict("verified");
  await expect(page.getByRole("main")).toContainText(/Checked on this machine by Python 3/);
  expect(page.url()).not.toContain("token");
  const atStart = await studio.picture();
  await studio.goTo(30);
  await expect(studio.snapshot).toContainText("State at tick 30");
  expect(await studio.picture()).not.toBe(atStart);
  await studio.tab("Console");
  await expect(await studio.enter("import mesa; tick")).toHaveText("30");
  await studio.open("damaged.reel", "damaged");
  await studio.expectWorkers(0);

  const stranger = await (await browser.newContext()).newPage();
  await stranger.goto(url.split("#")[0]);
  await expect(stranger.getByRole("alert")).toContainText("this page lacks the token");
});

test("a library that replays locally says so in each row", async ({ page, serve }, info) => {
  const folder = info.outputPath("runs");
  cpSync(prepared("walker.reel"), join(folder, "walker.reel"));
  const walker = join(root, "playwright/programs/walker.py");
  await page.goto(await serve(folder, "--program", walker, "--native"));
  await expect(page.getByRole("row").last()).toContainText("Verified by local Python");
});
