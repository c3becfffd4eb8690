// The standard reel of benchmarks/standard.py, in a page of its own.
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { python, root } from "../scripts/setup.js";

export const TICKS_A_MINUTE = 1800;
export const VIEWPORT = { width: 1360, height: 860 };

export function minutesOr(usual) {
  return Number(process.env.MINUTES ?? usual);
}

/** It is recorded once. */
export function standardReel(minutes) {
  const path = join(root, `build/benchmarks/standard-${minutes}.reel`);
  if (!existsSync(path)) execFileSync(python, [join(root, "benchmarks/standard.py"), `${minutes}`]);
  return path;
}

function noteFirstPython() {
  window.Worker = class extends Worker {
    constructor(...given) {
      super(...given);
      this.addEventListener("message", () => {
        window.hasPython = true;
      });
    }
  };
}

/**
 * A page whose first Python has started, as it does while a visitor looks for a file. The service
 * worker is kept out, since it would copy the site during the measuring.
 */
export async function newPage(browser, url, ...scripts) {
  const page = await browser.newPage({ viewport: VIEWPORT, serviceWorkers: "block" });
  page.setDefaultTimeout(0);
  for (const script of scripts) await page.addInitScript(script);
  await page.addInitScript(noteFirstPython);
  await page.goto(url);
  await page.waitForFunction(() => window.hasPython, null, { polling: 100 });
  return page;
}

export function choose(page, reel) {
  return page.getByLabel("Open recording").setInputFiles(reel);
}

export async function untilVerified(page) {
  await page.waitForFunction(() => document.querySelector("[data-verdict]"), null, {
    polling: 100,
  });
  const verdict = await page.getByRole("status").getAttribute("data-verdict");
  if (verdict !== "verified") throw new Error(`The standard reel is ${verdict}.`);
}

export function untilDrawn(page) {
  return page.waitForFunction(() => !document.querySelector(".film-progress"), null, {
    polling: 200,
  });
}

/** A script for `newPage`. From four cores on, the page draws a film beside its verifier. */
export function claimCores(count) {
  return `Object.defineProperty(navigator, "hardwareConcurrency", { value: ${Number(count)} })`;
}

/** The processes that run pages and their workers. */
async function renderers(browser) {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  await session.detach();
  return processInfo.filter(({ type }) => type === "renderer");
}

export async function processorSeconds(browser) {
  return (await renderers(browser)).reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** Gives a function that gives the processor seconds of each web worker, by its thread's id. */
export async function workerClocks(browser) {
  const folders = (await renderers(browser)).map(({ id }) => `/proc/${id}/task`);
  const read = (folder, id, file) => {
    try {
      return readFileSync(join(folder, id, file), "utf8");
    } catch {
      return ""; // the thread has just ended
    }
  };
  const clocksIn = (folder) =>
    (existsSync(folder) ? readdirSync(folder) : [])
      .filter((id) => read(folder, id, "comm").startsWith("DedicatedWorker"))
      .map((id) => [id, Number(read(folder, id, "schedstat").split(" ")[0]) / 1e9]);
  return () => new Map(folders.flatMap(clocksIn));
}

/** The seconds of the worker that has used the most between two readings. */
export function mostUsed(before, after) {
  return Math.max(0, ...[...after].map(([id, seconds]) => seconds - (before.get(id) ?? 0)));
}

/** The resident MiB of the largest renderer, now and at its peak, as Linux counts them. */
export async function residentMemory(browser) {
  const statuses = (await renderers(browser)).map(({ id }) => readFileSync(`/proc/${id}/status`));
  const most = (field) => {
    const pattern = new RegExp(`${field}:\\s*(\\d+)`);
    const kibibytes = statuses.map((status) => Number(pattern.exec(status)?.[1] ?? 0));
    return Math.round(Math.max(...kibibytes) / 1024);
  };
  return { now: most("VmRSS"), shared: most("RssShmem"), peak: most("VmHWM") };
}
