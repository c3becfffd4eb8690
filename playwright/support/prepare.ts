import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { python, root } from "../../scripts/setup.js";

/** Records the reels with CPython, and writes a site that holds their programs. */
export default function prepare() {
  const folder = mkdtempSync(join(tmpdir(), "tickreel-journeys-"));
  execFileSync(python, [join(root, "playwright/programs/prepare.py"), folder]);
  process.env.TICKREEL_JOURNEYS = folder;
  return () => rmSync(folder, { recursive: true });
}
