// How soon the sample's verdict appears, beside the boot of Pyodide as it comes from npm.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { serveFolder } from "../playwright/support/static-server.js";
import { root } from "../scripts/setup.js";
import { percentile, report } from "./figures.js";

const ROUNDS = Number(process.env.ROUNDS ?? 9);
const types = { ".mjs": "text/javascript", ".wasm": "application/wasm" };

const STOCK_WORKER = `import { loadPyodide } from "./pyodide.mjs";
await loadPyodide();
postMessage("ready");`;
const STOCK_PAGE = `<script>
new Worker("worker.js", { type: "module" }).onmessage = () => (window.doneAt = performance.now());
</script>`;

/** Clicks a sample's card as soon as it is there, and notes when the verdict appears. */
function watchStudio(title) {
  new MutationObserver(() => {
    const card = [...document.querySelectorAll(".card")].find((each) =>
      each.textContent.includes(title),
    );
    window.clicked ??= card?.dispatchEvent(new MouseEvent("click"));
    if (document.querySelector("[data-verdict=verified]")) window.doneAt ??= performance.now();
  }).observe(document, { subtree: true, childList: true, attributes: true });
}

async function secondsUntilDone(browser, url, title) {
  const context = await browser.newContext(); // a first visit: nothing is cached
  const page = await context.newPage();
  if (title) await page.addInitScript(watchStudio, title);
  await page.goto(url);
  const doneAt = await (
    await page.waitForFunction(() => window.doneAt, null, { polling: 100 })
  ).jsonValue();
  await context.close();
  return doneAt / 1000;
}

export async function measureStartup(browser, site, scratch) {
  const stockFolder = join(scratch, "stock");
  cpSync(join(root, "node_modules/pyodide"), stockFolder, { recursive: true });
  writeFileSync(join(stockFolder, "worker.js"), STOCK_WORKER);
  writeFileSync(join(stockFolder, "index.html"), STOCK_PAGE);
  const [studio, stock] = [
    await serveFolder(site, { types }),
    await serveFolder(stockFolder, { types }),
  ];

  const [ours, gardens, theirs] = [[], [], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await secondsUntilDone(browser, studio.url, "Courier town"));
    gardens.push(await secondsUntilDone(browser, studio.url, "The garden"));
    theirs.push(await secondsUntilDone(browser, stock.url));
  }
  studio.close();
  stock.close();

  const row = (times) => ({
    "median s": percentile(times, 50).toFixed(2),
    "least s": Math.min(...times).toFixed(2),
    "most s": Math.max(...times).toFixed(2),
  });
  report(
    `From opening the page, ${ROUNDS} first visits each, in turn`,
    {
      "Tickreel: the courier sample's verdict": row(ours),
      "Tickreel: the garden's verdict": row(gardens),
      "Stock Pyodide: booted, with no package": row(theirs),
    },
    "the verdict comes sooner",
    percentile(ours, 50) < percentile(theirs, 50),
  );
}
