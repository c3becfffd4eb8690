import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { python, root } from "../scripts/setup.js";
import { serveFolder } from "./support/static-server.js";
import { expect, Studio, test } from "./support/studio";

const MODELS = ["Schelling", "WolfSheep", "BoidFlockers"];
const CLOSE = expect.stringMatching(/^(verified|rounding)$/);

test("Gymnasium, PettingZoo and Mesa runs verify as they are", async ({ page }, testInfo) => {
  const cwd = testInfo.outputPath();
  const programs = MODELS.map((name) => `--program=mesa.examples:${name}`);
  mkdirSync(cwd, { recursive: true });
  execFileSync(python, [join(root, "playwright/programs/simulations.py")], { cwd });
  execFileSync(python, ["-m", "tickreel", "site", "site", ...programs], { cwd, stdio: "pipe" });

  const site = await serveFolder(join(cwd, "site"));
  try {
    const studio = new Studio(page);
    await page.goto(site.url);
    // The takes of a series share one Python. These do not join, which is no matter here.
    await page.getByLabel("Open recording").setInputFiles(join(cwd, "all.series"));
    await expect(studio.button("Download report")).toBeEnabled({ timeout: testInfo.timeout });
    const { takes } = await studio.report();
    const outcomes = takes.map(({ name, report: { verdict, reason, message } }) => [
      name,
      verdict === "verified" ? verdict : reason === "rounding" ? reason : message,
    ]);
    expect(Object.fromEntries(outcomes)).toEqual({
      "CartPole-v1": "verified",
      "FrozenLake-v1": "verified",
      "MiniGrid-DoorKey-5x5-v0": "verified",
      "Pendulum-v1": CLOSE,
      connect_four: "verified",
      Schelling: "verified",
      WolfSheep: "verified",
      BoidFlockers: CLOSE,
    });
  } finally {
    site.close();
  }
});
