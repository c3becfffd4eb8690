import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { python, root } from "../scripts/setup.js";
import { serveFolder } from "./support/static-server.js";
import { expect, Studio, test } from "./support/studio";

const WICKER = [0xa9, 0x74, 0x3a] as const;

test("a pygame game played by keyboard verifies in the browser", async ({ page }, testInfo) => {
  const cwd = testInfo.outputPath();
  const rules = join(root, "examples/pygame_game/orchard.py");
  mkdirSync(cwd, { recursive: true });
  execFileSync(python, [join(root, "tests/examples/keyboard_player.py")], { cwd });
  execFileSync(python, ["-m", "tickreel", "site", "site", `--program=${rules}:Orchard`], { cwd });

  const site = await serveFolder(join(cwd, "site"));
  try {
    const studio = new Studio(page);
    await page.goto(site.url);
    await page.getByLabel("Open recording").setInputFiles(join(cwd, "orchard.reel"));
    await studio.expectVerdict("verified");
    await expect(studio.status).toContainText("Verified");
    expect(await studio.report()).toMatchObject({
      ticks_checked: 60,
      inputs: 4,
      program: { name: "Orchard", same_source: true },
    });

    // The right arrow was held from tick 6 to tick 15.
    await expect.poll(() => studio.find(...WICKER)).not.toBeNull();
    const before = await studio.find(...WICKER);
    await studio.goTo(15);
    await expect.poll(async () => (await studio.find(...WICKER)).x).toBeGreaterThan(before.x + 20);
  } finally {
    site.close();
  }
});
