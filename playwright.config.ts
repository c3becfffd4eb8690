import { join } from "node:path";
import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./playwright/support/launch.js";
import { findBrowser, root } from "./scripts/setup.js";

// No journey may reach for Pyodide's public distribution. Nothing listens here.
process.env.TICKREEL_PYODIDE_URL = "http://127.0.0.1:9/";
process.env.TICKREEL_CACHE = join(root, "build", "downloads");

const firefox = findBrowser("firefox");
// A journey mostly waits for Pythons to start. This halves that, and the benchmarks go without it.
const V8_THRIFT = [
  "--no-wasm-tier-up",
  "--no-wasm-dynamic-tiering",
  "--no-wasm-inlining",
  "--wasm-lazy-validation",
  "--min-semi-space-size=16",
];
const THRIFT = [
  "--disable-gpu",
  `--js-flags=${V8_THRIFT.join(" ")}`,
  "--disable-features=HttpsUpgrades,InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton",
];
const FIREFOX_THRIFT = { "dom.ipc.processPrelaunch.enabled": false, "layout.frame_rate": 20 };

export default defineConfig({
  testDir: "playwright",
  globalSetup: "./playwright/support/prepare.ts",
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 240_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  use: { viewport: { width: 1360, height: 860 }, reducedMotion: "reduce", serviceWorkers: "block" },
  projects: [
    {
      name: "firefox",
      grep: /@firefox/,
      workers: 1, // it is slow to start, so one serves all, while Chromium has the other worker
      use: {
        browserName: "firefox",
        // This channel drives a Firefox as its makers ship it.
        channel: firefox && "moz-firefox",
        launchOptions: { executablePath: firefox, firefoxUserPrefs: FIREFOX_THRIFT },
      },
    },
    {
      name: "chromium",
      grepInvert: /@firefox-only/,
      use: {
        browserName: "chromium",
        launchOptions: { ...chromiumOptions, args: [...chromiumOptions.args, ...THRIFT] },
      },
    },
  ],
});
