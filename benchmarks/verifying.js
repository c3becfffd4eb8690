// Verifies and draws the standard reel beside CPython, and then scrubs its film.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { serveFolder } from "../playwright/support/static-server.js";
import { python, root } from "../scripts/setup.js";
import { reportDrawing, timeFrames } from "./drawing.js";
import { report } from "./figures.js";
import {
  choose,
  claimCores,
  minutesOr,
  mostUsed,
  newPage,
  residentMemory,
  standardReel,
  untilDrawn,
  untilVerified,
  workerClocks,
} from "./standard.js";

const TARGET_TIMES = 60;
const FIGURES = 212;

async function timeVerification(browser, page, reel) {
  const readClocks = await workerClocks(browser);
  const [start, before] = [performance.now(), readClocks()];
  const seconds = () => (performance.now() - start) / 1000;
  await choose(page, reel);
  // The verifier's thread may be gone by the time of its verdict.
  let verifier = 0;
  const timer = setInterval(() => {
    verifier = Math.max(verifier, mostUsed(before, readClocks()));
  }, 100);
  await untilVerified(page).finally(() => clearInterval(timer));
  const verdict = seconds();
  await untilDrawn(page);
  return { verifier, verdict, film: seconds() };
}

/** CORES=4 has the page draw the film beside the verifier, as it does on a larger machine. */
export async function measureVerifying(browser, site) {
  const minutes = minutesOr(10);
  const reel = standardReel(minutes);
  const server = await serveFolder(site);
  const cores = process.env.CORES ? [claimCores(process.env.CORES)] : [];
  const page = await newPage(browser, server.url, timeFrames, ...cores);
  const { verifier, verdict, film } = await timeVerification(browser, page, reel);
  await reportDrawing(page, `${minutes} minutes of the standard room`, FIGURES);
  console.log(`The page's process peaked at ${(await residentMemory(browser)).peak} MiB.`);
  await page.close();
  server.close();

  const script = join(root, "benchmarks/filming.py");
  const [plain, filmed] = JSON.parse(execFileSync(python, [script, reel]));
  const timesOf = (seconds) => (minutes * 60) / seconds;
  const rowOf = (seconds) => ({
    seconds: seconds.toFixed(1),
    ratio: (seconds / plain).toFixed(2),
    "times real time": Math.round(timesOf(seconds)),
  });
  report(
    `Verifying ${minutes} minutes of the standard room`,
    {
      "CPython's verdict, processor time": rowOf(plain),
      "CPython's verdict with all film, processor time": rowOf(filmed),
      "The page's verifier, processor time": rowOf(verifier),
      "The page's verdict, by the clock": rowOf(verdict),
      "The page's whole film, by the clock": rowOf(film),
    },
    `the page's verdict at ${TARGET_TIMES} times real time, by the clock; the aim is 100`,
    timesOf(verdict) >= TARGET_TIMES,
  );
}
