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
  mostUsed,
  newPage,
  processorSeconds,
  residentMemory,
  standardReel,
  workerClocks,
} from "./standard.js";

const TARGET_RATIO = 3;
const TARGET_STATE_MS = 100;
const STATES = Number(process.env.JUMPS ?? 400) / 4;
const FIGURES = 212;
const GOLDEN_RATIO = 1.618034;

function withholdWaypointsOnDemand() {
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (order) {
    if (window.withholdsWaypoints && order.request?.waypoint) order.request.waypoint = null;
    postMessage.call(this, order);
  };
}

/** The milliseconds from the slider's event until the snapshot says that it is of that tick. */
async function askForState(share) {
  const slider = document.querySelector("[aria-label=Playhead]");
  const label = document.querySelector(".snapshot .tick-shown");
  const tick = Math.round(share * Number(slider.max));
  const shown = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (!label.textContent.endsWith(` ${tick.toLocaleString("en")}`)) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(label, { subtree: true, childList: true, characterData: true });
  });
  const start = performance.now();
  slider.value = tick;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  await shown;
  return performance.now() - start;
}

async function timeVerification(browser, page, reel) {
  const readClocks = await workerClocks(browser);
  const [start, used, before] = [performance.now(), await processorSeconds(browser), readClocks()];
  await choose(page, reel);
  // The verifier's thread is gone by the time of its verdict.
  let verifier = 0;
  const timer = setInterval(() => {
    verifier = Math.max(verifier, mostUsed(before, readClocks()));
  }, 100);
  await page.waitForFunction(() => document.querySelector("[data-verdict]"), null, {
    polling: 200,
  });
  clearInterval(timer);
  const clock = (performance.now() - start) / 1000;
  const verdict = await page.getByRole("status").getAttribute("data-verdict");
  if (verdict !== "verified") throw new Error(`The standard reel is ${verdict}.`);
  return { clock, verifier, whole: (await processorSeconds(browser)) - used };
}

async function timeStates(browser, page, count) {
  const readClocks = await workerClocks(browser);
  const [times, inPython] = [[], []];
  for (let jump = 1; jump <= count; jump++) {
    await page.waitForTimeout(150);
    const before = readClocks();
    times.push(await page.evaluate(askForState, (jump * GOLDEN_RATIO) % 1));
    inPython.push(mostUsed(before, readClocks()) * 1000);
  }
  const busy = { "Python's processor ms, 95th percentile": percentile(inPython, 95).toFixed(0) };
  return { times, row: { ...row(times), ...busy } };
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
  const { clock, verifier, whole } = await timeVerification(browser, page, reel);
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
      "The page's verifier, processor time": rowOf(verifier),
      "The page and both its workers, processor time": rowOf(whole),
      "The page, by the clock": rowOf(clock),
    },
    `at most ${TARGET_RATIO} times CPython's time, by the clock`,
    clock <= TARGET_RATIO * native,
  );
}
