import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { python, root } from "../scripts/setup.js";
import { serveFolder } from "./support/static-server.js";
import { expect, Studio, test } from "./support/studio";

test("agents verify with their clients, and a changed prompt does not", async ({ page }, info) => {
  test.slow();
  const [studio, folder] = [new Studio(page), info.outputPath("site")];
  const script = join(root, "playwright/programs/prepare_agents.py");
  execFileSync(python, [script, folder]);
  const site = await serveFolder(folder);
  const elsewhere: string[] = [];
  page.context().on("request", (request) => {
    if (/^http/.test(request.url()) && !request.url().startsWith(site.url))
      elsewhere.push(request.url());
  });
  const open = async (name: string, verdict: string) => {
    await page.getByLabel("Open recording").setInputFiles(join(folder, name));
    await expect(page.locator(".file-name")).toHaveText(name);
    await expect(studio.status).toHaveAttribute("data-verdict", /./, { timeout: 240_000 });
    expect(await studio.status.getAttribute("data-verdict"), name).toBe(verdict);
  };
  try {
    await page.goto(site.url);
    await open("market.reel", "verified");
    await expect(studio.status).toContainText("180 ticks");
    await open("town.reel", "verified");
    await open("crew.reel", "verified");
    await open("council.reel", "verified");

    await open("council-before.reel", "diverged");
    expect(await studio.report()).toMatchObject({ reason: "request", divergence: { tick: 1 } });
    await expect(page.getByRole("main")).toContainText("What shall we decide?");
    expect(elsewhere).toEqual([]);
  } finally {
    await site.close();
  }
});
