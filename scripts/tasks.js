// What `npm start`, `npm test` and `npm run build`, `check` and `bench` do.
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { installBrowsers, installPackages, python, root, run, runTool } from "./setup.js";

const [task, ...args] = process.argv.slice(2);

function build() {
  console.log("Building the studio");
  run(python, "scripts/build_site.py");
}

async function check() {
  await writeMessageTypes();
  run(python, "-m", "ruff", "check");
  run(python, "-m", "ruff", "format", "--check");
  run(python, "-m", "mypy");
  run(join(dirname(python), "lint-imports"), "--no-logo");
  runTool("@biomejs/biome/bin/biome", "ci", "--error-on-warnings");
  runTool("typescript/bin/tsc", "-p", "tsconfig.json");
  runTool("typescript/bin/tsc", "-p", "tsconfig.workers.json");
}

async function writeMessageTypes() {
  const { compile } = await import("json-schema-to-typescript");
  const schema = execFileSync(python, ["scripts/message_schema.py"], { cwd: root });
  const types = await compile(JSON.parse(schema.toString()), "Exchange", {
    additionalProperties: false,
    bannerComment: "// Generated from scripts/message_schema.py by `npm run check`.",
  });
  writeFileSync(join(root, "studio/python/messages.d.ts"), types);
}

// The tests start hundreds of Pythons, and each would compile all that it imports.
delete process.env.PYTHONDONTWRITEBYTECODE;
installPackages();
if (task === "check" || task === "test") await check();
if (task !== "check") build();
if (task === "start") {
  // A reel or program on the command line is relative to where npm was called.
  const cwd = process.env.INIT_CWD;
  process.on("SIGINT", () => {}); // the server gets it too, and ends by itself
  const { status } = spawnSync(python, ["-m", "tickreel", "studio", ...args], {
    cwd,
    stdio: "inherit",
  });
  process.exit(status ?? 0);
}
if (task === "test") {
  installBrowsers("chromium", "firefox");
  const inParallel = ["-n", "auto", "--maxprocesses", "4", "--dist", "worksteal"];
  run(python, "-m", "pytest", "-q", "-rfEs", ...inParallel); // it says why a test is skipped
  runTool("@playwright/test/cli.js", "test");
}
if (task === "bench") {
  installBrowsers("chromium");
  run(python, "benchmarks/recording.py");
  run(python, "benchmarks/long_reels.py");
  run(python, "benchmarks/archive.py");
  run(python, "benchmarks/watching.py");
  run(python, "benchmarks/scripts.py");
  run(python, "benchmarks/charts.py");
  run(python, "benchmarks/idle_objects.py");
  run(python, "benchmarks/bodies.py");
  run(python, "benchmarks/importing.py");
  run(python, "benchmarks/hosting.py");
  run(process.execPath, "benchmarks/studio.js");
}
