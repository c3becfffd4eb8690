// What `npm start`, `npm test` and the other scripts of package.json do.
import { execFileSync, spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import {
  installBrowsers,
  installPackages,
  python,
  root,
  run,
  runPrintingLast,
  runTool,
  sideBySide,
} from "./setup.js";

const [task, ...args] = process.argv.slice(2);
const CORES = availableParallelism();
// The folders whose tests mostly start processes, which the quick loop leaves out.
const PROCESS_TESTS = [
  "apps",
  "cli",
  "docs",
  "examples",
  "native",
  "pytest_plugin",
  "room/host",
  "runtimes",
].map((folder) => `tests/${folder}`);
const OTHER_TESTS = PROCESS_TESTS.map((folder) => `--ignore=${folder}`);
const BENCHMARKS = [
  "recording",
  "states",
  "cliffs",
  "episodes",
  "sent_games",
  "apps",
  "calls",
  "long_reels",
  "archive",
  "shrinking",
  "watching",
  "following",
  "pictures",
  "app_variables",
  "scripts",
  "charts",
  "room_ticks",
  "idle_objects",
  "bodies",
  "importing",
  "hosting",
];

function build() {
  console.log("Building the studio");
  return run(python, "scripts/build_site.py");
}

function check() {
  return sideBySide(checkPython(), checkTypeScript());
}

async function checkPython() {
  await run(python, "-m", "ruff", "check");
  await run(python, "-m", "ruff", "format", "--check");
  await run(python, "-m", "mypy");
  await run(join(dirname(python), "lint-imports"), "--no-logo");
}

async function checkTypeScript() {
  await writeMessageTypes();
  await runTool("@biomejs/biome/bin/biome", "ci", "--error-on-warnings");
  await runTool("typescript/bin/tsc", "-p", "tsconfig.json");
  await runTool("typescript/bin/tsc", "-p", "tsconfig.workers.json");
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

/**
 * The arguments for Python.
 * @param {number} workers
 * @param {string[]} options
 */
function pytest(workers, ...options) {
  const inParallel = workers > 1 ? ["-n", String(Math.min(workers, 6)), "--dist", "worksteal"] : [];
  // It says why a test is skipped.
  return ["-m", "pytest", "-q", "-rfEs", ...inParallel, ...options];
}

async function start() {
  await build();
  // A reel or program on the command line is relative to where npm was called.
  const cwd = process.env.INIT_CWD;
  process.on("SIGINT", () => {}); // the server gets it too, and ends by itself
  const { status } = spawnSync(python, ["-m", "tickreel", "studio", ...args], {
    cwd,
    stdio: "inherit",
  });
  process.exitCode = status ?? 0;
}

function quick() {
  const tests = pytest(CORES + 1, "-m", "not slow", ...OTHER_TESTS, ...args);
  return sideBySide(check(), run(python, ...tests));
}

async function test() {
  await prepare();
  await suites();
}

/** The part of `test` that needs neither a browser nor a database. */
function prepare() {
  return sideBySide(check(), build().then(compileTests));
}

/** Compiles what each of pytest's workers would compile at once. They also report any error. */
function compileTests() {
  return run(python, "-m", "pytest", "--collect-only", "-p", "no:terminal").catch(() => {});
}

async function suites() {
  await installBrowsers("chromium", "firefox");
  // One more than the cores, since many tests wait for a host's clock or a download.
  await run(python, ...pytest(CORES + 1, "--durations=10", ...PROCESS_TESTS));
  // The others keep the cores busy whenever a journey waits. The journeys have two workers.
  await sideBySide(
    runTool("@playwright/test/cli.js", "test"),
    runPrintingLast(python, ...pytest(CORES - 2, "--durations=10", ...OTHER_TESTS)),
  );
}

async function bench() {
  await sideBySide(build(), installBrowsers("chromium"));
  await run(python, "-m", "pip", "install", "--quiet", "-e", ".[bench]");
  for (const name of BENCHMARKS) await run(python, `benchmarks/${name}.py`);
  await run(process.execPath, "benchmarks/studio.js");
}

const TASKS = { setup() {}, start, build, check, quick, test, prepare, suites, bench };

// The tests start hundreds of Pythons, and each would compile all that it imports.
delete process.env.PYTHONDONTWRITEBYTECODE;
try {
  await installPackages();
  await TASKS[/** @type {keyof typeof TASKS} */ (task)]();
} catch (error) {
  console.error(/** @type {Error} */ (error).message);
  process.exitCode = 1;
}
