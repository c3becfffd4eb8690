import { readFileSync } from "node:fs";
import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

// scripts/build_site.py fills build/ and then runs Vite.
export default defineConfig({
  root: "static",
  base: "./",
  publicDir: "../build/public",
  define: { RUNTIME_FOLDERS: readFileSync("build/runtime.json", "utf8") },
  worker: { format: "es" },
  build: {
    outDir: "../py_runtime/tickreel/_site",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    target: "es2023",
  },
  plugins: [
    VitePWA({
      strategies: "injectManifest",
      srcDir: "../studio",
      filename: "offline.ts",
      injectRegister: false,
      manifest: false,
      injectManifest: {
        rollupFormat: "iife",
        globPatterns: ["**/*"],
        globIgnores: ["programs.json"],
        dontCacheBustURLsMatching: /^(assets|runtime)\//,
        maximumFileSizeToCacheInBytes: 32 * 2 ** 20,
      },
    }),
  ],
});
