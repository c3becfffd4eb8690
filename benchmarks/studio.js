// The studio's benchmarks, in Chromium, on a site that also holds the crowd and the wilds.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { chromiumOptions } from "../playwright/support/launch.js";
import { python, root } from "../scripts/setup.js";
import { measureDrawing } from "./drawing.js";
import { measureJumping } from "./jumping.js";
import { measureLibrary } from "./library.js";
import { measureLoading } from "./loading.js";
import { measureMemory } from "./memory.js";
import { measurePanning } from "./panning.js";
import { measureReopening } from "./reopening.js";
import { measureScreen } from "./screen.js";
import { measureSecondReel } from "./second-reel.js";
import { measureSeeking } from "./seeking.js";
import { measureStartup } from "./startup.js";
import { measureVerifying } from "./verifying.js";
import { measureWatching } from "./watching.js";

const MEASURES = {
  startup: measureStartup,
  second: measureSecondReel,
  loading: measureLoading,
  drawing: measureDrawing,
  panning: measurePanning,
  watching: measureWatching,
  verifying: measureVerifying,
  seeking: measureSeeking,
  jumping: measureJumping,
  memory: measureMemory,
  reopening: measureReopening,
  screen: measureScreen,
  library: measureLibrary,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(MEASURES);

const scratch = mkdtempSync(join(tmpdir(), "tickreel-bench-"));
const site = join(scratch, "site");
const crowd = join(root, "benchmarks/crowd.py");
const wilds = join(root, "benchmarks/wilds.py");
const runPython = (...args) => execFileSync(python, args, { cwd: scratch });
runPython("-m", "tickreel", "site", site, "--program", crowd, "--program", wilds);
runPython("-m", "tickreel", "record", "courier", "-o", join(site, "courier.reel"));
if (chosen.includes("drawing")) runPython(crowd, join(site, "crowd.reel"));
if (chosen.includes("panning")) runPython(wilds, join(site, "wilds.reel"));

const browser = await chromium.launch(chromiumOptions);
try {
  for (const name of chosen) await MEASURES[name](browser, site, scratch);
} finally {
  await browser.close();
  rmSync(scratch, { recursive: true });
}
