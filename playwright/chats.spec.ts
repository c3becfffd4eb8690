import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { root } from "../scripts/setup.js";
import { tickreel } from "./support/commands";
import { expect, MARKUP, Studio, test } from "./support/studio";

const BAZAAR = join(root, "playwright/programs/bazaar.py");

function record(reel: string, news: string): string {
  tickreel("run", "--seed", "1", "-o", reel, BAZAAR, news);
  return reel;
}

test("chats are read, searched and compared without their program", async ({
  studio,
  page,
}, info) => {
  await page.getByLabel("Open recording").setInputFiles(record(info.outputPath("a.reel"), "storm"));
  await studio.expectVerdict("unsupported");
  const calls = studio.region("Calls");
  const [listed, current] = [calls.getByRole("article"), calls.locator("[aria-current=true]")];

  await test.step("the playhead marks a call, whose history unfolds", async () => {
    await studio.goTo(240);
    await expect(current).toContainText(/You are Bo · bo-1.*Day 120 for Bo.*240 tokens in/s);
    await expect(current).not.toContainText("Day 119");
    await current.getByRole("button", { name: "238 messages as in #238" }).click();
    await expect(current).toContainText(/Day 119 for Bo.*Offer 119 of bo-1.*Day 120/s);
    await calls.getByText("Day 120 for Ada").click();
    await expect(studio.slider).toHaveValue("239");
  });

  await test.step("a message is found once, and stays text", async () => {
    await calls.getByRole("searchbox").fill("STORM");
    await expect(listed).toHaveCount(1);
    await expect(listed).toContainText(MARKUP);
    await page.keyboard.press("Enter");
    await expect(studio.slider).toHaveValue("6");
    await calls.getByRole("searchbox").fill("haggle");
    await expect(calls).toContainText("2 found");
    await calls.getByRole("searchbox").fill("offer 7 of");
    await expect(listed).toHaveText([/#13/, /#14/]);
  });

  await calls.getByText("240 calls").click();
  const totals = calls.getByRole("row", { name: "You are Ada by its system prompt" });
  await expect(totals.getByRole("cell")).toContainText(["120", "14,520", "120"]);

  await page.getByLabel("Compare").setInputFiles(record(info.outputPath("b.reel"), "fair"));
  const diff = studio.region("Comparison").getByRole("figure");
  await expect(diff).toContainText("call 6: message 6 (user) at tick 6");
  await expect(diff.locator("mark")).toHaveText(["storm", "fair"]);
  await expect(page.locator("main img, main b")).toHaveCount(0);
  await studio.expectAccessible();
});

test("an exported divergence shows the changed message beside the recorded calls", async ({
  page,
}, info) => {
  const [changed, file] = [info.outputPath("bazaar.py"), info.outputPath("a.html")];
  writeFileSync(changed, readFileSync(BAZAAR, "utf8").replace("comes", "passes"));
  const reel = record(info.outputPath("a.reel"), "storm");
  tickreel("export", reel, "-o", file, "--native", "--program", changed);
  const studio = new Studio(page);
  await page.goto(pathToFileURL(file).href);
  await studio.expectVerdict("diverged");
  await expect(studio.region("Divergence").locator("mark")).toHaveText(["comes", "passes"]);
  expect(await studio.download()).not.toContain("storm");
  await expect(studio.region("Transcript")).toContainText("Ada Offer 3");
  await studio.region("Calls").getByRole("searchbox").fill("day 120 for bo");
  await expect(page.getByRole("article")).toHaveText([/#240/]);
});
