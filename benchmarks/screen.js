// The film of `pygame.examples.aliens`: its size, and how soon the studio shows any tick of it.
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { python } from "../scripts/setup.js";
import { percentile, report } from "./figures.js";
import { minutesOr, processorSeconds, residentMemory, VIEWPORT } from "./standard.js";

const FRAMES_A_MINUTE = 2400;
const [TARGET_BYTES, TARGET_MS] = [2000, 100];
const JUMPS = 100;
const GAMES = "from pygame.examples import aliens\n\nwhile True:\n    aliens.main()\n";

/** The milliseconds until each tick's own frame is painted. */
async function visit(ticks) {
  const slider = document.querySelector("[aria-label=Playhead]");
  const canvas = document.querySelector(".screen canvas");
  const times = [];
  for (const tick of ticks) {
    const start = performance.now();
    slider.value = tick;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await new Promise((resolve) => {
      const isShown = () => canvas.dataset.tick === `${tick}` && canvas.ariaBusy === "false";
      const observer = new MutationObserver(() => isShown() && resolve(observer.disconnect()));
      observer.observe(canvas, { attributes: true });
    });
    times.push(performance.now() - start);
    await new Promise(requestAnimationFrame);
  }
  return times;
}

export async function measureScreen(browser, _site, scratch) {
  const frames = minutesOr(10) * FRAMES_A_MINUTE;
  const [reel, file] = [join(scratch, "games.reel"), join(scratch, "games.html")];
  const tickreel = (...args) => execFileSync(python, ["-m", "tickreel", ...args], { cwd: scratch });
  writeFileSync(join(scratch, "games.py"), GAMES);
  tickreel("run", "--bot", "--seed", "1", "--ticks", `${frames}`, "games.py");
  tickreel("export", reel, "-o", file, "--program", "games.py");
  const [, packed] = readFileSync(file, "utf8").match(/data-path="screen">([^<]*)/);
  const bytes = gunzipSync(Buffer.from(packed, "base64")).length / frames;

  const page = await browser.newPage({ viewport: VIEWPORT });
  await page.goto(pathToFileURL(file).href);
  await page.locator("canvas[data-source=video]").waitFor();
  await page.locator(".filming").waitFor({ state: "detached" });
  const each = (tickOf) => Array.from({ length: JUMPS }, (_, index) => tickOf(index + 1));
  const ways = {
    "A jump to any tick": each((index) => 1 + ((index * 7919) % frames)),
    "A step back": each((index) => frames - index),
    "A step forward": each((index) => index),
  };
  const rows = {};
  for (const [way, ticks] of Object.entries(ways)) {
    const before = await processorSeconds(browser);
    const times = await page.evaluate(visit, ticks);
    const processor = Math.round((1000 * ((await processorSeconds(browser)) - before)) / JUMPS);
    const [median, p95, worst] = [50, 95, 100].map((rank) => Math.round(percentile(times, rank)));
    rows[way] = { median, p95, worst, "processor, mean": processor };
  }
  const png = await page.evaluate(
    () =>
      new Promise((resolve) =>
        document.querySelector(".screen canvas").toBlob(({ size }) => resolve(size)),
      ),
  );
  const memory = await residentMemory(browser);
  await page.close();
  report(
    `The film of ${frames} frames of aliens`,
    {
      "Bytes a frame": { video: Math.round(bytes), "one frame as PNG": png },
      "Exported page, MB": { video: Math.round(statSync(file).size / 1e6) },
      "Peak memory, MiB": { video: memory.peak },
    },
    `at most ${TARGET_BYTES} bytes a frame`,
    bytes <= TARGET_BYTES,
  );
  const isQuick = Object.values(rows).every(({ worst }) => worst <= TARGET_MS);
  report("Milliseconds until the screen shows", rows, `at most ${TARGET_MS} ms`, isQuick);
}
