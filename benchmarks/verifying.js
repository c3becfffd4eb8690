// Verifies the standard reel beside CPython, and then scrubs its film and asks for states.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { serveFolder } from "../playwright/support/static-server.js";
import { python, root } from "../scripts/setup.js";
import { reportDrawing, row, timeFrames } from "./drawing.js";
import { percentile, report } from "./figures.js";
import {
  choose,
  minutesOr,
  newPage,
  processorSeconds,
  residentMemory,
  standardReel,
} from "./standard.js";

const TARGET_RATIO = 3;
const TARGET_STATE_MS = 100;
const STATES = Number(process.env.JUMPS ?? 400) / 4;
const FIGURES = 212;

function withholdWaypointsOnDemand() {
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (order) {
    if (window.withholdsWaypoints && order.question?.waypoint) order.question.waypoint = null;
    postMessage.call(this, order);
  };
}

/** From the slider's event until the snapshot says that it is of that tick. */
async function askForStates(count) {
  const slider = document.querySelector("[aria-label=Playhead]");
  const snapshot = document.querySelector("[aria-label=Snapshot].snapshot");
  const shows = (text) =>
    new Promise((resolve) => {
      const observer = new MutationObserver(() => {
        if (!snapshot.querySelector(".filters").textContent.includes(text)) return;
        observer.disconnect();
        resolve();
      });
      observer.observe(snapshot, { subtree: true, childList: true, characterData: true });
    });
  const times = [];
  for (let jump = 1; jump <= count; jump++) {
    await new Promise((resolve) => setTimeout(resolve, 150));
    const tick = Math.round(((jump * 0.618034) % 1) * Number(slider.max));
    const shown = shows(`State at tick ${tick.toLocaleString("en")}`);
    const start = performance.now();
    slider.value = tick;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await shown;
    times.push(performance.now() - start);
  }
  return times;
}

async function timeVerification(browser, page, reel) {
  const [start, used] = [performance.now(), await processorSeconds(browser)];
  await choose(page, reel);
  await page.waitForFunction(() => document.querySelector("[data-verdict]"), null, {
    polling: 500,
  });
  const verdict = await page.getByRole("status").getAttribute("data-verdict");
  if (verdict !== "verified") throw new Error(`The standard reel is ${verdict}.`);
  const clock = (performance.now() - start) / 1000;
  return { clock, processor: (await processorSeconds(browser)) - used };
}

async function timeStates(browser, page, count) {
  const used = await processorSeconds(browser);
  const times = await page.evaluate(askForStates, count);
  const mean = (((await processorSeconds(browser)) - used) * 1000) / count;
  return { times, row: { ...row(times), "mean processor ms": mean.toFixed(0) } };
}

async function reportStates(browser, page) {
  const ours = await timeStates(browser, page, STATES);
  await page.evaluate("window.withholdsWaypoints = true");
  const stored = await timeStates(browser, page, Math.ceil(STATES / 4));
  report(
    `The state at a tick whose film is loaded, ${STATES} jumps`,
    { "From the film's waypoints": ours.row, "From the reel's checkpoints alone": stored.row },
    `under ${TARGET_STATE_MS} ms at the 95th percentile`,
    percentile(ours.times, 95) < TARGET_STATE_MS,
  );
}

export async function measureVerifying(browser, site) {
  const minutes = minutesOr(5);
  const reel = standardReel(minutes);
  const server = await serveFolder(site);
  const page = await newPage(browser, server.url, timeFrames, withholdWaypointsOnDemand);
  const { clock, processor } = await timeVerification(browser, page, reel);
  await reportDrawing(page, `${minutes} minutes of the standard room`, FIGURES);
  await reportStates(browser, page);
  console.log(`The page's process peaked at ${(await residentMemory(browser)).peak} MiB.`);
  await page.close();
  server.close();

  const native = Number(execFileSync(python, [join(root, "benchmarks/filming.py"), reel]));
  const rowOf = (seconds) => ({
    seconds: seconds.toFixed(1),
    ratio: (seconds / native).toFixed(2),
    "times real time": Math.round((minutes * 60) / seconds),
  });
  report(
    `Verifying and filming ${minutes} minutes of the standard room`,
    {
      "CPython, processor time": rowOf(native),
      "The page and its workers, processor time": rowOf(processor),
      "The page, by the clock": rowOf(clock),
    },
    `at most ${TARGET_RATIO} times CPython's processor time`,
    processor <= TARGET_RATIO * native,
  );
}
