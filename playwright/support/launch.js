import { findBrowser } from "../../scripts/setup.js";

export const chromiumOptions = {
  executablePath: findBrowser("chromium"),
  args: ["--disable-background-networking", "--disable-component-update", "--disable-sync"],
};
