// How soon a sample's verdict appears, beside the boot of Pyodide as it comes from npm.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { chromiumOptions } from "../playwright/support/launch.js";
import { serveFolder } from "../playwright/support/static-server.js";
import { root } from "../scripts/setup.js";
import { percentile, report } from "./figures.js";

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const TARGETS = { first: 0.7, later: 0.4 };
// Time for a browser to start, and for a page to store what it keeps.
const SETTLING_MS = { browser: 1000, page: 3000 };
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

/** Each visit is made by a new browser, so a later one finds only what is in the profile. */
async function visit(profile, url, title, { stays }) {
  const browser = await chromium.launchPersistentContext(profile, chromiumOptions);
  const [page] = browser.pages();
  await page.waitForTimeout(SETTLING_MS.browser);
  if (title) await page.addInitScript(watchStudio, title);
  await page.goto(url);
  const doneAt = await page.waitForFunction(() => window.doneAt, null, { polling: 100 });
  const seconds = (await doneAt.jsonValue()) / 1000;
  if (stays) await page.waitForTimeout(SETTLING_MS.page);
  await browser.close();
  return seconds;
}

export async function measureStartup(_, site, scratch) {
  const stockFolder = join(scratch, "stock");
  cpSync(join(root, "node_modules/pyodide"), stockFolder, { recursive: true });
  writeFileSync(join(stockFolder, "worker.js"), STOCK_WORKER);
  writeFileSync(join(stockFolder, "index.html"), STOCK_PAGE);
  const [studio, stock] = [
    await serveFolder(site, { types }),
    await serveFolder(stockFolder, { types }),
  ];

  const pages = [
    { name: "Tickreel: the courier's verdict", url: studio.url, title: "Courier town" },
    { name: "Tickreel: the garden's verdict", url: studio.url, title: "The garden" },
    { name: "Stock Pyodide: booted, with no package", url: stock.url },
  ].map((page) => ({ ...page, first: [], later: [] }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const { url, title, first, later } of pages) {
      const profile = mkdtempSync(join(scratch, "profile-"));
      first.push(await visit(profile, url, title, { stays: true }));
      later.push(await visit(profile, url, title, { stays: false }));
      rmSync(profile, { recursive: true });
    }
  }
  studio.close();
  stock.close();

  for (const [which, target] of Object.entries(TARGETS)) {
    const ratio = (page) => percentile(page[which], 50) / percentile(pages.at(-1)[which], 50);
    const row = (page) => ({
      "median s": percentile(page[which], 50).toFixed(2),
      "least s": Math.min(...page[which]).toFixed(2),
      "most s": Math.max(...page[which]).toFixed(2),
      ratio: ratio(page).toFixed(2),
    });
    report(
      `From opening the page on a ${which} visit, ${ROUNDS} times each, in turn`,
      Object.fromEntries(pages.map((page) => [page.name, row(page)])),
      `the courier's verdict within ${target} of stock Pyodide's boot`,
      ratio(pages[0]) <= target,
    );
  }
}
