// Opens and closes one reel after another, and counts the workers and the memory that stay.
import { join } from "node:path";
import { serveFolder } from "../playwright/support/static-server.js";
import { report } from "./figures.js";
import { showMapAt } from "./jumping.js";
import { choose, minutesOr, newPage, residentMemory, standardReel } from "./standard.js";

const REELS = Number(process.env.REELS ?? 30);
// By then the page has loaded all its code, and its caches are warm.
const SETTLED = 6;
const MOST_GROWTH = 1.1;

async function leftBehind(browser, page) {
  await page.waitForTimeout(5000); // a worker takes its time to end, and the spare one to start
  const session = await page.context().newCDPSession(page);
  for (let pass = 0; pass < 3; pass++) await session.send("HeapProfiler.collectGarbage");
  const heap = await session.send("Runtime.getHeapUsage");
  const counters = await session.send("Memory.getDOMCounters");
  await session.detach();
  const { now, shared } = await residentMemory(browser);
  return {
    workers: page.workers().length,
    "heap MiB": Number(((heap.usedSize + heap.backingStorageSize) / 2 ** 20).toFixed(1)),
    nodes: counters.nodes,
    listeners: counters.jsEventListeners,
    "resident MiB": now,
    "of it shared with the browser": shared,
  };
}

export async function measureReopening(browser, site) {
  const [short, long] = [join(site, "courier.reel"), standardReel(minutesOr(5))];
  const server = await serveFolder(site);
  const page = await newPage(browser, server.url);
  const rows = {};
  for (let count = 1; count <= REELS; count++) {
    // Every third one is closed in the middle of its verification.
    await choose(page, count % 3 === 0 ? long : short);
    await page.evaluate(showMapAt, 100);
    await page.getByText("State at tick 100", { exact: true }).waitFor();
    if (count % 3 !== 0) await page.locator("[data-verdict=verified]").waitFor();
    await page.getByRole("button", { name: "Tickreel" }).click();
    if (count % SETTLED === 0) rows[`After ${count} reels`] = await leftBehind(browser, page);
  }
  await page.close();
  server.close();
  const [first, last] = [Object.values(rows)[0], Object.values(rows).at(-1)];
  const isFlat = (figure) => last[figure] <= MOST_GROWTH * first[figure];
  report(
    "What stays after closing a reel",
    rows,
    `only the spare worker and the last verifier, and at most ${MOST_GROWTH} times the memory of the first row`,
    last.workers <= 2 && isFlat("resident MiB"),
  );
}
