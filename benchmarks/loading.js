// What a first visit fetches before it can show a reel, and what the world view adds when asked for.
import { gzipSync } from "node:zlib";
import { serveFolder } from "../playwright/support/static-server.js";
import { report } from "./figures.js";

function rowOf(bodies) {
  const kilobytes = (sizeOf) =>
    (bodies.reduce((sum, body) => sum + sizeOf(body), 0) / 1000).toFixed(1);
  return {
    files: bodies.length,
    kB: kilobytes((body) => body.length),
    "kB gzipped": kilobytes((body) => gzipSync(body).length),
  };
}

export async function measureLoading(browser, site) {
  const server = await serveFolder(site, { types: { ".wasm": "application/wasm" } });
  // The service worker copies the rest of the site later, once Python has started.
  const context = await browser.newContext({ serviceWorkers: "block" });
  const fetched = new Map();
  context.on("response", (response) => {
    if (/\/assets\/.*\.(js|css)$/.test(response.url()))
      fetched.set(response.url(), response.body());
  });
  const takeFetched = () => Promise.all([...fetched.values()]).finally(() => fetched.clear());

  const page = await context.newPage();
  await page.goto(`${server.url}?sample=courier`);
  await page.locator("[data-verdict=verified]").waitFor();
  const first = await takeFetched();
  await page.getByRole("button", { name: "Show world view" }).click();
  await page.getByRole("img", { name: "The world at the current tick" }).waitFor();
  const world = await takeFetched();
  await context.close();
  server.close();

  report(
    "Scripts and style sheets",
    { "Up to a verdict": rowOf(first), "The world view, when it is shown": rowOf(world) },
    "three.js is no part of the first load",
    !first.some((body) => body.includes("WebGLRenderer")),
  );
}
