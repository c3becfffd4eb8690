// How long the page takes to draw a tick that is loaded, beside a bare canvas of as many dots.
import { serveFolder } from "../playwright/support/static-server.js";
import { percentile, report } from "./figures.js";

const JUMPS = Number(process.env.JUMPS ?? 400);
export const TARGET_MS = 16;
const SCENES = [
  { reel: "courier.reel", title: "The sample", dots: 12 },
  { reel: "crowd.reel", title: "1,000 actors on 16,384 tiles", dots: 1000 },
];

/** Adds up the time that animation frames take, which is where the canvases are painted. */
export function timeFrames() {
  const request = requestAnimationFrame;
  window.framesTook = 0;
  window.nextFrame = () => new Promise(request);
  window.requestAnimationFrame = (paint) =>
    request((now) => {
      const start = performance.now();
      paint(now);
      window.framesTook += performance.now() - start;
    });
}

/** Drags the slider to scattered ticks. A jump costs its event, the page's update and its frame. */
async function jumpAround(jumps) {
  const slider = document.querySelector("[aria-label=Playhead]");
  const map = document.querySelector(".map canvas").getContext("2d");
  const times = [];
  for (let jump = 1; jump <= jumps; jump++) {
    window.framesTook = 0;
    const start = performance.now();
    slider.value = (jump * 7919) % Number(slider.max);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await null; // Preact renders in a microtask
    document.body.getBoundingClientRect(); // forces the layout
    const updating = performance.now() - start;
    await window.nextFrame();
    if (window.framesTook === 0) throw new Error("The jump painted nothing.");
    const painted = performance.now();
    map.getImageData(0, 0, 1, 1); // makes the browser carry out what it had only noted down
    times.push(updating + window.framesTook + performance.now() - painted);
    await window.nextFrame();
  }
  return times;
}

async function paintDots({ jumps, dots }) {
  const { width, height } = document.querySelector(".map canvas");
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  const times = [];
  for (let jump = 0; jump < jumps; jump++) {
    const start = performance.now();
    context.reset();
    for (let dot = 0; dot < dots; dot++) {
      context.beginPath();
      context.arc((dot * 37 + jump) % width, (dot * 101) % height, 4.5, 0, 2 * Math.PI);
      context.fill();
    }
    context.getImageData(0, 0, 1, 1);
    times.push(performance.now() - start);
    await window.nextFrame();
  }
  return times;
}

export function row(times) {
  return {
    "median ms": percentile(times, 50).toFixed(1),
    "95th percentile ms": percentile(times, 95).toFixed(1),
  };
}

/** Unlike the clock, this leaves out the time that other processes take. */
async function busySeconds(session) {
  const { metrics } = await session.send("Performance.getMetrics");
  return metrics.find(({ name }) => name === "TaskDuration").value;
}

/** The page must have had `timeFrames` from its start. */
export async function reportDrawing(page, title, dots) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  const before = await busySeconds(session);
  const ours = await page.evaluate(jumpAround, JUMPS);
  const busy = (((await busySeconds(session)) - before) * 1000) / JUMPS;
  const bare = await page.evaluate(paintDots, { jumps: JUMPS, dots });
  report(
    `${title}: drawing a loaded tick, ${JUMPS} jumps`,
    { "Tickreel, the whole page": row(ours), [`A bare canvas of ${dots} dots`]: row(bare) },
    `under ${TARGET_MS} ms at the 95th percentile`,
    percentile(ours, 95) < TARGET_MS,
  );
  console.log(`The page's thread used ${busy.toFixed(1)} ms of processor time a jump.`);
}

export async function measureDrawing(browser, site) {
  const server = await serveFolder(site);
  for (const { reel, title, dots } of SCENES) {
    const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
    await page.addInitScript(timeFrames);
    await page.goto(`${server.url}?reel=${reel}`);
    await page.waitForSelector("[data-verdict=verified]", { timeout: 120_000 });
    await page.getByRole("slider").fill("1");
    await page.getByText("State at tick 1", { exact: true }).waitFor(); // both workers have started
    await reportDrawing(page, title, dots);
    await page.close();
  }
  server.close();
}
