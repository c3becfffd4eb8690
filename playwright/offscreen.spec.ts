import { join } from "node:path";
import { build } from "vite";
import { root } from "../scripts/setup.js";
import { THEME_NAMES } from "../studio/ui/painting";
import { expect, test } from "./support/studio";

const TICK = 200;

async function workerSource() {
  const entry = join(root, "playwright/support/offscreen-map.ts");
  const lib = { entry, formats: ["iife"], name: "offscreen" };
  const options = { configFile: false, logLevel: "error", build: { write: false, lib } };
  const [{ output }] = await build(options);
  return output[0].code;
}

/** Keeps all that Python tells the page. */
function keepMessages() {
  window.events = [];
  window.Worker = class extends Worker {
    constructor(...args) {
      super(...args);
      this.addEventListener("message", ({ data }) => data.json && window.events.push(data));
    }
  };
}

async function paintOffScreen(canvas: HTMLCanvasElement, { source, tick, names }) {
  const style = getComputedStyle(document.documentElement);
  const theme = Object.fromEntries(
    names.map((name) => [name, style.getPropertyValue(`--${name}`)]),
  );
  const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })));
  const size = { width: canvas.width, height: canvas.height };
  worker.postMessage({ events: window.events, tick, size, theme });
  window.offScreen = await new Promise((resolve, reject) => {
    worker.onmessage = ({ data }) => resolve(data);
    worker.onerror = ({ message }) => reject(new Error(message));
  });
}

function countDifferences(canvas: HTMLCanvasElement) {
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return data.filter((value, at) => value !== window.offScreen.data[at]).length;
}

test("the map's painter paints another tick than the playhead's in a worker, as the page does", async ({
  page,
  site,
  studio,
}) => {
  await page.addInitScript(keepMessages);
  await page.goto(`${site.url}?sample=lantern`);
  await studio.expectVerdict("verified");
  const canvas = studio.map.locator("canvas");
  await expect(canvas).toHaveAttribute("aria-busy", "false");

  const source = await workerSource();
  await canvas.evaluate(paintOffScreen, { source, tick: TICK, names: THEME_NAMES });
  await expect(studio.slider).toHaveValue("0");
  expect(await canvas.evaluate(countDifferences)).toBeGreaterThan(1000);

  await studio.goTo(TICK);
  await expect.poll(() => canvas.evaluate(countDifferences)).toBe(0);
});
