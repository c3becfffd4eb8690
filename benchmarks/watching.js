// What a watch over the whole sample costs in the page, beside its verification there.
import { serveFolder } from "../playwright/support/static-server.js";
import { percentile, report } from "./figures.js";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const TARGET = 1.5;
const EXPRESSION = "sum(c.earned for c in state.couriers.values())";

/** Times each question from its sending to its answer, which leaves out the start of Python. */
function timeQuestions() {
  window.took = {};
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (order) {
    const [kind, start] = [order.request?.kind.replace("ask-", ""), performance.now()];
    this.addEventListener("message", ({ data }) => {
      const isLast = data.type === "done" || data.json?.startsWith('{"kind":"conclusion"');
      if (isLast) window.took[kind] ??= performance.now() - start;
    });
    postMessage.call(this, order);
  };
}

async function oneRound(browser, url) {
  const context = await browser.newContext({ serviceWorkers: "block" });
  const page = await context.newPage();
  await page.addInitScript(timeQuestions);
  await page.goto(`${url}?sample=courier`);
  await page.waitForFunction(() => window.took.verdict && window.took.state);
  await page.getByRole("tab", { name: "Watches" }).click();
  await page.getByLabel("Expression").fill(EXPRESSION);
  await page.keyboard.press("Enter");
  await page.waitForFunction(() => window.took.curve, null, { polling: 200 });
  const took = await page.evaluate(() => window.took);
  await context.close();
  return took;
}

export async function measureWatching(browser, site) {
  const studio = await serveFolder(site);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push(await oneRound(browser, studio.url));
  studio.close();
  const [verdict, curve] = ["verdict", "curve"].map((kind) =>
    percentile(
      rounds.map((took) => took[kind]),
      50,
    ),
  );
  report(
    `The whole sample in the page, the median of ${ROUNDS} visits`,
    {
      "Verifying and filming": { ms: Math.round(verdict), ratio: "1.00" },
      [EXPRESSION]: { ms: Math.round(curve), ratio: (curve / verdict).toFixed(2) },
    },
    `a watch takes at most ${TARGET} times the verification`,
    curve <= TARGET * verdict,
  );
}
