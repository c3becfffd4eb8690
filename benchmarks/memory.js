// The page's memory with ten hours of film, beside the size of all that film.
import { serveFolder } from "../playwright/support/static-server.js";
import { report } from "./figures.js";
import { showMapAt } from "./jumping.js";
import {
  choose,
  claimCores,
  minutesOr,
  newPage,
  residentMemory,
  standardReel,
  TICKS_A_MINUTE,
} from "./standard.js";

const TARGET_MIB = 1024;
const JUMPS = 4;

/**
 * Drawing ten hours takes too long. Instead, the third chunk of the film's replay is passed to the
 * page once for each later chunk, with its ticks moved there, and its own later film is dropped.
 * A shorter reel gets ten hours of film too, beyond its end.
 */
function repeatFilm() {
  const [MODEL, POSE_SIZE, TEN_HOURS] = [2, 6, 1_080_000];
  const moved = ({ json, data }, index) => {
    const chunk = JSON.parse(json);
    const shift = (index - chunk.index) * (chunk.last - chunk.first + 1);
    const { orders, stages, marks, waypoints, spans } = chunk;
    for (const each of [...orders, ...stages, ...marks]) each.tick += shift;
    for (const each of [chunk, ...spans]) {
      each.first += shift;
      each.last += shift;
    }
    for (const each of waypoints) each.tick = Number.MAX_SAFE_INTEGER; // they only take up room
    const copy = data.slice();
    const poses = new Float64Array(copy.buffer, 0, chunk.poses * POSE_SIZE);
    for (let at = 0; at < poses.length; at += POSE_SIZE) poses[at] += shift;
    return { type: "message", json: JSON.stringify({ ...chunk, index }), data: copy };
  };
  const flood = async (model, { last_tick, chunk_ticks }, receive) => {
    const first = last_tick < TEN_HOURS ? Math.ceil(last_tick / chunk_ticks) : 0;
    let bytes = 0;
    for (let index = first + MODEL; index < first + TEN_HOURS / chunk_ticks; index++) {
      const data = moved(model, index);
      bytes += data.json.length + data.data.length;
      receive({ data });
      await new Promise((resolve) => setTimeout(resolve));
    }
    window.filmBytes = bytes;
  };
  let [outline, isFlooding] = [null, false];
  window.Worker = class extends Worker {
    postMessage(order, ...rest) {
      this.drawsAll ||= order.request?.kind === "ask-film";
      super.postMessage(order, ...rest);
    }

    set onmessage(receive) {
      super.onmessage = (event) => {
        const message = event.data.json ? JSON.parse(event.data.json) : {};
        if (message.kind === "outline") outline = message;
        if (message.kind !== "chunk" || !this.drawsAll || message.index < MODEL) receive(event);
        else if (message.complete && !isFlooding) {
          isFlooding = true;
          flood(event.data, outline, receive);
        }
      };
    }
  };
}

export async function measureMemory(browser, site) {
  const minutes = minutesOr(60);
  const reel = standardReel(minutes);
  const server = await serveFolder(site);
  const page = await newPage(browser, server.url, repeatFilm, claimCores(4));
  await choose(page, reel);
  await page.evaluate(showMapAt, 0);
  const opened = await residentMemory(browser);
  await page.waitForFunction(() => window.filmBytes, null, { polling: 500 });
  const filmMiB = Math.round((await page.evaluate("window.filmBytes")) / 2 ** 20);
  const filled = await residentMemory(browser);
  // The page lacks these chunks, so they are filmed from the reel itself, and evict others.
  for (let jump = JUMPS; jump > 0; jump--) {
    await page.evaluate(showMapAt, Math.round((minutes * TICKS_A_MINUTE * jump) / JUMPS));
  }
  const jumped = await residentMemory(browser);
  await page.close();
  server.close();
  const rowOf = ({ now, peak }) => ({ "resident MiB": now, "peak MiB": peak });
  report(
    `The page's process with ${minutes} minutes of the standard room and ${filmMiB} MiB of film`,
    {
      "The map shows": rowOf(opened),
      "All film has arrived": rowOf(filled),
      [`After ${JUMPS} jumps`]: rowOf(jumped),
    },
    `under ${TARGET_MIB} MiB`,
    jumped.peak < TARGET_MIB,
  );
}
