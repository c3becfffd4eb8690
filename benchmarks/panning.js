// How long a frame takes while a large map pans or zooms, beside a bare canvas that moves a picture.
import { serveFolder } from "../playwright/support/static-server.js";
import { row, TARGET_MS, timeFrames } from "./drawing.js";
import { percentile, report } from "./figures.js";

const PLACES = {
  tiles: "Three layers of 1,000 by 1,000 sprite tiles",
  images: "The same with 30,000 images",
};
// Turns of the wheel, from the whole map to cells of about 2, 6, 17 and 45 pixels.
const DEPTHS = [0, 500, 950, 1350, 1750];
const PAN_FRAMES = 80;
const PAN_PIXELS = 12;
const ZOOM_FRAMES = 100;

/** Turns the wheel once a frame. A turn costs its event and its frame. */
async function turnWheel(turns) {
  const canvas = document.querySelector(".map canvas");
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const times = [];
  for (const { at = 0.5, ...turn } of turns) {
    window.framesTook = 0;
    const start = performance.now();
    const pointer = { clientX: left + width * at, clientY: top + height * at };
    canvas.dispatchEvent(new WheelEvent("wheel", { ...pointer, ...turn }));
    const updating = performance.now() - start;
    await window.nextFrame();
    if (window.framesTook === 0) throw new Error("The wheel painted nothing.");
    const painted = performance.now();
    canvas.getContext("2d").getImageData(0, 0, 1, 1); // carries out what was only noted down
    const ms = updating + window.framesTook + performance.now() - painted;
    times.push({ ms, isSharp: canvas.ariaBusy !== "true" });
  }
  return times;
}

async function movePicture(frames) {
  const { width, height } = document.querySelector(".map canvas");
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d");
  const pixels = new ImageData(2048, 2048);
  pixels.data.fill(255);
  const picture = await createImageBitmap(pixels);
  const times = [];
  for (let frame = 0; frame < frames; frame++) {
    const start = performance.now();
    context.reset();
    context.drawImage(picture, -(frame % 100), 0, 1500 + frame, 1500 + frame);
    context.getImageData(0, 0, 1, 1);
    times.push(performance.now() - start);
    await window.nextFrame();
  }
  return times;
}

async function fit(page, depth = 0) {
  await page.getByRole("button", { name: "Fit" }).click();
  await page.evaluate(turnWheel, [{ deltaY: -depth }]);
  await page.waitForSelector(".map canvas[aria-busy=false]");
}

async function pan(page) {
  const frames = [];
  for (const depth of DEPTHS) {
    await fit(page, depth);
    // The whole map goes to and fro, or it would soon be out of sight.
    const way = (frame) => (depth === 0 && frame % 20 < 10 ? -1 : 1);
    const turns = Array.from({ length: PAN_FRAMES }, (_, at) => ({ deltaX: way(at) * PAN_PIXELS }));
    frames.push(...(await page.evaluate(turnWheel, turns)));
  }
  return frames;
}

/** All the way in and out again, at two spots that panning has not been to. */
async function zoom(page) {
  await fit(page);
  const step = DEPTHS.at(-1) / ZOOM_FRAMES;
  const turns = [0.3, 0.7].flatMap((at) =>
    [-step, step].flatMap((deltaY) => Array(ZOOM_FRAMES).fill({ at, deltaY })),
  );
  return page.evaluate(turnWheel, turns);
}

const timesOf = (frames) => frames.map(({ ms }) => ms);

function rowWithSharpness(frames) {
  const sharp = frames.filter(({ isSharp }) => isSharp).length / frames.length;
  return { ...row(timesOf(frames)), "frames with every page": `${Math.round(100 * sharp)}%` };
}

export async function measurePanning(browser, site) {
  const server = await serveFolder(site);
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } });
  await page.addInitScript(timeFrames);
  await page.goto(`${server.url}?reel=wilds.reel`);
  await page.waitForSelector("[data-verdict=verified]", { timeout: 120_000 });
  await page.getByRole("slider").fill("1");
  await page.getByText("State at tick 1", { exact: true }).waitFor(); // both workers have started
  for (const [place, title] of Object.entries(PLACES)) {
    await page.getByLabel("Place", { exact: true }).selectOption(place);
    const [panning, zooming] = [await pan(page), await zoom(page)];
    const bare = await page.evaluate(movePicture, panning.length);
    report(
      `${title}: ${panning.length} frames each`,
      {
        Panning: rowWithSharpness(panning),
        Zooming: rowWithSharpness(zooming),
        "A bare canvas that scales one picture": row(bare),
      },
      `under ${TARGET_MS} ms at the 95th percentile`,
      [panning, zooming].every((frames) => percentile(timesOf(frames), 95) < TARGET_MS),
    );
  }
  await page.close();
  server.close();
}
