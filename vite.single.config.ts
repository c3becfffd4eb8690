import { readFileSync } from "node:fs";
import { defineConfig } from "vite";

// The page as one script and one style sheet, which `tickreel export` writes into an HTML file.
export default defineConfig({
  publicDir: false,
  define: {
    RUNTIME_FOLDERS: readFileSync("build/runtime.json", "utf8"),
    "process.env.NODE_ENV": '"production"', // Vite leaves it open in a library
  },
  build: {
    outDir: "py_runtime/tickreel/_single",
    target: "es2023",
    lib: {
      entry: "studio/single/main.ts",
      formats: ["iife"],
      name: "tickreel",
      fileName: () => "page.js",
      cssFileName: "page",
    },
  },
});
