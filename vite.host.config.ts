import { defineConfig } from "vite";

// The pages of `tickreel host`. They are built apart, so that the studio's first load has none of them.
export default defineConfig({
  root: "static/host",
  base: "./",
  publicDir: false,
  build: {
    outDir: "../../py_runtime/tickreel/_host",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    target: "es2023",
    rolldownOptions: {
      checks: { bundlerTimings: false },
      input: { play: "static/host/index.html", owner: "static/host/owner.html" },
    },
  },
});
