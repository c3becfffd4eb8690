// From choosing a long reel until its map shows, at its start and in its last minute.
import { serveFolder } from "../playwright/support/static-server.js";
import { percentile, report } from "./figures.js";
import { choose, minutesOr, newPage, standardReel, TICKS_A_MINUTE } from "./standard.js";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const TARGET = 2;

/** Jumps as soon as there is a slider, and waits until the map has the film of that tick. */
export async function showMapAt(tick) {
  const until = async (find) => {
    while (!find()) await new Promise((resolve) => setTimeout(resolve, 20));
    return find();
  };
  const slider = await until(() => document.querySelector("[aria-label=Playhead]"));
  slider.value = tick;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise(requestAnimationFrame);
  await until(() => document.querySelector(".map canvas") && !document.querySelector(".map-empty"));
  await new Promise(requestAnimationFrame);
}

async function secondsToMap(browser, url, reel, tick) {
  const page = await newPage(browser, url);
  const start = performance.now();
  await choose(page, reel);
  await page.evaluate(showMapAt, tick);
  const seconds = (performance.now() - start) / 1000;
  await page.close();
  return seconds;
}

export async function measureJumping(browser, site) {
  const minutes = minutesOr(60);
  const reel = standardReel(minutes);
  const server = await serveFolder(site);
  const [early, late] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    early.push(await secondsToMap(browser, server.url, reel, 0));
    late.push(await secondsToMap(browser, server.url, reel, (minutes - 1) * TICKS_A_MINUTE));
  }
  server.close();
  const [first, last] = [percentile(early, 50), percentile(late, 50)];
  const rowOf = (seconds) => ({ seconds: seconds.toFixed(1), ratio: (seconds / first).toFixed(2) });
  report(
    `From choosing ${minutes} minutes of the standard room to its map, the median of ${ROUNDS}`,
    { "Minute 0": rowOf(first), [`Minute ${minutes - 1}`]: rowOf(last) },
    `the last minute takes at most ${TARGET} times as long`,
    last <= TARGET * first,
  );
}
