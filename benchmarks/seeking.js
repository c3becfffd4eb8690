// From a jump in the standard reel until its state and its map show, whatever film the page has.
import { serveFolder } from "../playwright/support/static-server.js";
import { percentile, report } from "./figures.js";
import {
  choose,
  claimCores,
  minutesOr,
  newPage,
  standardReel,
  TICKS_A_MINUTE,
  untilDrawn,
  untilVerified,
} from "./standard.js";

const TARGET_MS = 150;
const CHUNK_TICKS = 450;
const GOLDEN_RATIO = 1.618034;
const PAUSE_MS = 150;

/** The page keeps a waypoint for every 80 ticks of ten hours, so it gets no more of this reel. */
function thinWaypoints() {
  window.Worker = class extends Worker {
    set onmessage(receive) {
      super.onmessage = ({ data }) => {
        if (!data.json?.includes('"is_drawn":false')) return receive({ data });
        const chunk = JSON.parse(data.json);
        chunk.waypoints = chunk.waypoints.filter((_, position) => position % 2 === 1);
        receive({ data: { ...data, json: JSON.stringify(chunk) } });
      };
    }
  };
}

/** The milliseconds from the slider's event, and how the page stood at that moment. */
async function jumpTo(tick) {
  const find = (selector) => document.querySelector(selector);
  const start = performance.now();
  const until = (hasCome) =>
    new Promise((resolve) => {
      const look = () => {
        if (!hasCome()) return;
        observer.disconnect();
        resolve(performance.now() - start);
      };
      const observer = new MutationObserver(look);
      observer.observe(document.body, { subtree: true, childList: true, characterData: true });
      look();
    });
  const slider = find("[aria-label=Playhead]");
  slider.value = tick;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise((resolve) => setTimeout(resolve));
  const wasLoaded = !find(".map-empty");
  const wasChecked = !find(".map-notices").textContent.includes("Not yet checked");
  const shown = ` ${tick.toLocaleString("en")}`;
  const [state, map] = await Promise.all([
    until(() => find(".snapshot .tick-shown").textContent.endsWith(shown)),
    until(() => !find(".map-empty")),
  ]);
  return { state, map, wasLoaded, wasChecked };
}

/** One in each chunk, from the last to the second, since a jump loads its chunk. */
function ticksOf(minutes) {
  const chunks = (minutes * TICKS_A_MINUTE) / CHUNK_TICKS;
  const offset = (index) => 1 + Math.floor(((index * GOLDEN_RATIO) % 1) * CHUNK_TICKS);
  const ticks = Array.from({ length: chunks }, (_, index) => index * CHUNK_TICKS + offset(index));
  return ticks.slice(1).reverse();
}

/** Only the jumps that met the page as they were meant to count. */
async function timeJumps(page, ticks, counts) {
  const jumps = [];
  for (const tick of ticks) {
    await page.waitForTimeout(PAUSE_MS);
    jumps.push(await page.evaluate(jumpTo, tick));
  }
  return jumps.filter(counts);
}

function rowOf(jumps) {
  const at = (name, share) =>
    percentile(
      jumps.map((jump) => jump[name]),
      share,
    )?.toFixed(0);
  return {
    jumps: jumps.length,
    "state, median ms": at("state", 50),
    "state, 95th percentile": at("state", 95),
    "map, median ms": at("map", 50),
    "map, 95th percentile": at("map", 95),
  };
}

export async function measureSeeking(browser, site) {
  const minutes = minutesOr(15);
  const [reel, ticks] = [standardReel(minutes), ticksOf(minutes)];
  const server = await serveFolder(site);
  const page = await newPage(browser, server.url, thinWaypoints, claimCores(2));
  const [left, share] = [[...ticks], Math.ceil(ticks.length / 6)];
  const wasMissing = ({ wasLoaded }) => !wasLoaded;
  await choose(page, reel);
  await page.locator(".snapshot .tick-shown").waitFor();
  await page.evaluate(jumpTo, 1); // until the inspector's Python has started

  const unchecked = await timeJumps(page, left.splice(0, share), ({ wasChecked }) => !wasChecked);
  await untilVerified(page);
  const drawing = await timeJumps(page, left.splice(0, share), wasMissing);
  // Film that was never drawn stands for film that was evicted. The page has the same of both.
  await page.getByRole("button", { name: "Stop drawing" }).click({ timeout: 20_000 });
  const evicted = await timeJumps(page, left, wasMissing);
  await page.getByRole("button", { name: "Draw the rest" }).click();
  await untilDrawn(page);
  const loaded = await timeJumps(page, ticks, ({ wasLoaded }) => wasLoaded);
  await page.close();
  server.close();

  report(
    `A jump in ${minutes} minutes of the standard room`,
    {
      "Its film is loaded": rowOf(loaded),
      "Its film is not loaded": rowOf(evicted),
      "Not loaded, while the rest is being drawn": rowOf(drawing),
      "Not yet checked, while the verifier runs": rowOf(unchecked),
    },
    `a state whose film is not loaded within ${TARGET_MS} ms, at the 95th percentile`,
    Number(rowOf(evicted)["state, 95th percentile"]) < TARGET_MS,
  );
}
