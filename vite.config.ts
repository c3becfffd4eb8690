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
    chunkSizeWarningLimit: 1024,
    rolldownOptions: {
      checks: { bundlerTimings: false },
      input: {
        index: "static/index.html",
        console: "static/console.html",
        python: "studio/console/interpreter.ts",
      },
      // PyScript imports this one by its address, and calls what it exports.
      preserveEntrySignatures: "exports-only",
      output: {
        entryFileNames: ({ name }) =>
          name === "python" ? "console/python.js" : "assets/[name]-[hash].js",
      },
    },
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
        // PyScript brings an editor, a terminal and more, which the console never loads.
        globIgnores: ["programs.json", "assets/{codemirror_,xterm,zip-,toml-}*"],
        dontCacheBustURLsMatching: /^(assets|runtime)\//,
        maximumFileSizeToCacheInBytes: 32 * 2 ** 20,
      },
    }),
  ],
});
