// Installs what the tasks need. It uses Node alone, since it runs before any package is there.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const isWindows = process.platform === "win32";
export const root = fileURLToPath(new URL("..", import.meta.url));
export const python = join(root, ".venv", isWindows ? "Scripts/python.exe" : "bin/python");

const BROWSERS = {
  chromium: {
    setting: "TICKREEL_CHROMIUM",
    // The shell is Chromium without its window, which every journey would have to open.
    commands: ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"],
    debianPackage: "chromium-headless-shell",
  },
  firefox: {
    setting: "TICKREEL_FIREFOX",
    commands: ["firefox-esr", "firefox"],
    debianPackage: "firefox-esr",
  },
};

/**
 * Runs a command in the checkout. If it fails, so does the task.
 * @param {string} command
 * @param {string[]} args
 * @returns {Promise<void>}
 */
export function run(command, ...args) {
  const shell = isWindows && command === "npm";
  return successOf(spawn(command, args, { cwd: root, stdio: "inherit", shell }));
}

/**
 * As `run`, but its output comes in one piece at its end, and so does not mix with another's.
 * @param {string} command
 * @param {string[]} args
 */
export function runPrintingLast(command, ...args) {
  const child = spawn(command, args, { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
  const printing = text(child.stdout).then((output) => console.log(output));
  return sideBySide(successOf(child), printing);
}

/**
 * @param {import("node:child_process").ChildProcess} child
 * @returns {Promise<void>}
 */
function successOf(child) {
  return new Promise((resolve, reject) => {
    /** @param {string} why */
    const fail = (why) => reject(new Error(`Failed: ${child.spawnargs.join(" ")} (${why})`));
    child.on("error", (error) => fail(error.message));
    child.on("exit", (code, signal) => (code === 0 ? resolve() : fail(signal ?? `exit ${code}`)));
  });
}

/**
 * Waits for all, so that none is left running, and then fails if any did.
 * @param {Promise<void>[]} steps
 */
export async function sideBySide(...steps) {
  await Promise.allSettled(steps);
  await Promise.all(steps);
}

/**
 * Runs a tool of an npm package.
 * @param {string} script its path within node_modules
 * @param {string[]} args
 */
export function runTool(script, ...args) {
  return run(process.execPath, join(root, "node_modules", script), ...args);
}

export function installPackages() {
  return sideBySide(
    whenChanged("package-lock.json", "node_modules/.installed", installNodePackages),
    whenChanged("pyproject.toml", ".venv/.installed", installPythonPackages),
  );
}

function installNodePackages() {
  return run("npm", "ci", "--include=dev", "--no-audit", "--no-fund");
}

async function installPythonPackages() {
  if (!existsSync(python)) await run(systemPython(), "-m", "venv", ".venv");
  console.log("Installing the Python packages");
  // uv takes seconds for what takes pip most of a minute.
  await run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "uv>=0.14");
  const flags = ["--quiet", "--system-certs", "--python", python];
  await run(python, "-m", "uv", "pip", "install", ...flags, "-e", ".[dev]");
}

/**
 * The path of a browser from its setting or PATH. Without one, Playwright's own build is used.
 * @param {keyof typeof BROWSERS} name
 */
export function findBrowser(name) {
  const { setting, commands } = BROWSERS[name];
  return process.env[setting] || commands.map(onPath).find(Boolean);
}

/** @param {(keyof typeof BROWSERS)[]} names */
export async function installBrowsers(...names) {
  const missing = names.filter((name) => !findBrowser(name));
  if (missing.length === 0) return;
  if (process.getuid?.() === 0 && existsSync("/etc/debian_version") && !isUbuntu()) {
    console.log(`Installing ${missing.join(" and ")}`);
    process.env.DEBIAN_FRONTEND = "noninteractive";
    const packages = missing.map((name) => BROWSERS[name].debianPackage);
    await run("apt-get", "update", "-qq");
    await run("apt-get", "install", "-y", "-qq", "--no-install-recommends", ...packages);
  } else {
    await runTool("@playwright/test/cli.js", "install", ...missing);
  }
}

// Its browser packages are only stubs for snaps.
function isUbuntu() {
  return /^ID=ubuntu/m.test(readFileSync("/etc/os-release", "utf8"));
}

/** @param {string} command */
function onPath(command) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return folders.map((folder) => join(folder, command)).find(existsSync);
}

function systemPython() {
  const isNewEnough = "import sys; sys.exit(sys.version_info < (3, 11))";
  const names = ["python3", "python", "python3.14", "python3.13", "python3.12", "python3.11"];
  const found = names.find((name) => spawnSync(name, ["-c", isNewEnough]).status === 0);
  if (found) return found;
  throw new Error("Tickreel needs Python 3.11 or later on PATH.");
}

/**
 * @param {string} source
 * @param {string} stamp where the hash of `source` is kept after `install` has succeeded
 * @param {() => Promise<void>} install
 */
async function whenChanged(source, stamp, install) {
  const hash = createHash("sha256")
    .update(readFileSync(join(root, source)))
    .digest("hex");
  const stampFile = join(root, stamp);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === hash) return;
  await install();
  writeFileSync(stampFile, hash);
}
