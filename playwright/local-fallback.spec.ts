import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { test } from "@playwright/test";
import { root } from "../scripts/setup.js";
import { startStudio, tickreel } from "./support/commands";
import { serveFolder } from "./support/static-server.js";
import { expect, prepared, Studio } from "./support/studio";

const PROGRAMS = join(root, "playwright/programs");
const COUNTERS = join(PROGRAMS, "counters.py");

test("an exported file that differs in the browser shows both results @firefox", async ({
  page,
}, info) => {
  const [studio, file] = [new Studio(page), info.outputPath("drifts.html")];
  tickreel("export", prepared("drifts.reel"), "-o", file, "--program", `${COUNTERS}:Drifts`);
  await page.goto(pathToFileURL(file).href);
  await studio.expectVerdict("verified");
  await expect(studio.region("Who checked")).toContainText(
    /browser's replay differs from tick 137\. Python 3.* verified all/,
  );
  expect((await studio.report()).replayed_on).not.toContain("emscripten");
  await studio.goTo(200);
  await expect(studio.field("word")).toContainText("native");

  await studio.button("Show the browser's result").click();
  await studio.expectVerdict("diverged");
  expect((await studio.report()).divergence).toEqual({ tick: 137 });
  await studio.button("Show the local result").click();
  await studio.expectVerdict("verified");
  await expect(studio.slider).toHaveValue("200");
});

test("a site has the film of a reel that needs what the browser lacks", async ({ page }, info) => {
  const [studio, folder] = [new Studio(page), info.outputPath("site")];
  mkdirSync(folder, { recursive: true });
  for (const name of ["needy.reel", "sketchy.reel"])
    copyFileSync(prepared(name), join(folder, name));
  const programs = ["Needy", "Sketchy"].map((name) => `--program=${PROGRAMS}/needy.py:${name}`);
  tickreel("site", folder, ...programs);
  const site = await serveFolder(folder);
  try {
    await page.goto(`${site.url}?reel=needy.reel`);
    await studio.expectVerdict("verified");
    await expect(studio.region("Who checked")).toContainText("cannot run the program. Python 3");
    await studio.expectAccessible();

    await page.goto(`${site.url}?reel=sketchy.reel`);
    await expect(studio.region("Who checked")).toContainText("lacks pwd to draw it. Python 3");
    await expect(studio.region("Actors")).toContainText("User 0");
  } finally {
    site.close();
  }
});

test("a room on pymunk replays locally, in the studio and in an exported file", async ({
  page,
}, info) => {
  const [studio, world] = [new Studio(page), info.outputPath("world.json")];
  const [reel, file] = [info.outputPath("turns.reel"), info.outputPath("turns.html")];
  const places = { yard: { tiles: Array(7).fill("......."), spawn: [0, 0] } };
  const objects = { crate: { kind: "crate", at: [5, 3], velocity: [0, 6] } };
  const joints = { pin: { kind: "hinge", body: "crate", to: [3, 3] } };
  writeFileSync(world, JSON.stringify({ format: 1, engine: "pymunk", places, objects, joints }));
  tickreel("record", world, "-o", reel, "--ticks", "30", "--bots", "1");
  tickreel("export", reel, "-o", file);
  const server = await startStudio(reel, "--no-watch", "--port", "0");
  try {
    for (const address of [server.url, pathToFileURL(file).href]) {
      await page.goto(address);
      await studio.expectVerdict("verified");
      await expect(studio.region("Who checked")).toContainText(/Python 3.* verified all/);
      await expect(studio.button("Play from here")).toHaveCount(0);
    }
  } finally {
    await server.stop();
  }
});

test("the studio turns to its own Python, but not if that has other code", async ({
  page,
}, info) => {
  const [studio, game] = [new Studio(page), info.outputPath("counters.py")];
  const rules = readFileSync(COUNTERS, "utf8");
  const needy = info.outputPath("needy.py");
  writeFileSync(game, rules);
  copyFileSync(join(PROGRAMS, "needy.py"), needy);
  const programs = [`--program=${game}:Drifts`, `--program=${needy}:Sketchy`];
  const server = await startStudio(prepared("drifts.reel"), ...programs, "--no-watch", "--port=0");
  try {
    await page.goto(server.url);
    await studio.expectVerdict("verified");
    await expect(studio.region("Who checked")).toContainText("on this machine verified all");
    await studio.goTo(200);
    await expect((await studio.watch("state.word")).locator(".watch-value")).toContainText(
      "native",
    );

    // The page keeps the packed source, and the server would verify the saved one.
    writeFileSync(game, `${rules}\nOTHER = 1\n`);
    await page.reload();
    await expect(studio.region("Who checked")).toContainText("different versions of the program");
    await studio.expectVerdict("diverged");

    // Nor does other code's run replace one that the browser has matched and cannot draw.
    await studio.open("sketchy.reel");
    await expect(studio.region("Who checked")).toContainText(/this browser's result.* different/);
  } finally {
    await server.stop();
  }
});
