// From choosing a second reel of a program until its first picture, beside the first reel's time.
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { serveFolder } from "../playwright/support/static-server.js";
import { python } from "../scripts/setup.js";
import { percentile, report } from "./figures.js";
import { choose, newPage } from "./standard.js";

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const TARGET_SECONDS = 0.3;
// The person looks at the first reel for this long.
const LOOKING_MS = 1500;

/** Notes the milliseconds from a chosen file to the frame in which its own map has a picture. */
function timePictures() {
  const maps = () => document.querySelector(".map canvas");
  const watch = async () => {
    const [start, before] = [performance.now(), maps()];
    while (!maps() || maps() === before || document.querySelector(".map-empty")) {
      await new Promise(requestAnimationFrame);
    }
    await new Promise(requestAnimationFrame);
    return performance.now() - start;
  };
  addEventListener("change", () => (window.pictured = watch()), { capture: true });
}

async function secondsToPicture(page, reel) {
  await choose(page, reel);
  const seconds = (await page.evaluate(() => window.pictured)) / 1000;
  await page.locator("[data-verdict=verified]").waitFor();
  await page.waitForTimeout(LOOKING_MS);
  return seconds;
}

export async function measureSecondReel(browser, site, scratch) {
  const server = await serveFolder(site);
  const rows = {};
  for (const sample of ["courier", "garden"]) {
    const [first, second] = [1, 2].map((number) => join(scratch, `${sample}-${number}.reel`));
    execFileSync(python, ["-m", "tickreel", "record", sample, "-o", first]);
    cpSync(first, second);
    const [firsts, seconds] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      const page = await newPage(browser, server.url, timePictures);
      firsts.push(await secondsToPicture(page, first));
      seconds.push(await secondsToPicture(page, second));
      await page.close();
    }
    const median = (times) => Number(percentile(times, 50).toFixed(2));
    rows[sample] = { "second reel, s": median(seconds), "first reel, s": median(firsts) };
  }
  server.close();
  report(
    `From choosing a reel to its first picture, with Python started, the median of ${ROUNDS}`,
    rows,
    `a second reel within ${TARGET_SECONDS} s`,
    Object.values(rows).every((row) => row["second reel, s"] <= TARGET_SECONDS),
  );
}
