import { defineConfig } from "@playwright/test";
import { chromiumOptions } from "./playwright/support/launch.js";
import { findBrowser } from "./scripts/setup.js";

const firefox = findBrowser("firefox");
// A journey mostly waits for Pythons to start. This halves that, and the benchmarks go without it.
const THRIFT = [
  "--disable-gpu",
  "--js-flags=--no-wasm-tier-up --no-wasm-dynamic-tiering",
  "--disable-features=HttpsUpgrades,InitialWebUI,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,WebUIOmniboxAimPopup,WebUIOmniboxPopup,WebUIReloadButton",
];

export default defineConfig({
  testDir: "playwright",
  globalSetup: "./playwright/support/prepare.ts",
  fullyParallel: true,
  forbidOnly: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 40_000 },
  reporter: "list",
  use: { viewport: { width: 1360, height: 860 }, reducedMotion: "reduce", serviceWorkers: "block" },
  projects: [
    {
      name: "chromium",
      use: {
        browserName: "chromium",
        launchOptions: { ...chromiumOptions, args: [...chromiumOptions.args, ...THRIFT] },
      },
    },
    {
      name: "firefox",
      grep: /@firefox/,
      use: {
        browserName: "firefox",
        // This channel drives a Firefox as its makers ship it.
        channel: firefox && "moz-firefox",
        launchOptions: { executablePath: firefox },
      },
    },
  ],
});
