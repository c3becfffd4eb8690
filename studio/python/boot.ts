// Starts a Python that has imported Tickreel. It runs in a worker.
import type { PyodideAPI, PyodideConfig } from "pyodide";
import { downloadArchive, site } from "./downloads";
import { fetchInterpreter } from "./interpreter";
import { addPackages } from "./packages";
import type { HeadStart, Snapshot } from "./protocol";
import {
  finishRestoring,
  linkEarly,
  prepareRestoring,
  readMemory,
  settingsFor,
  takeSnapshot,
} from "./snapshot";

const SETTINGS = `
import gc, zipimport
# No archive changes here, and reading the standard library's again takes 80 ms.
zipimport.zipimporter.invalidate_caches = lambda self: None
gc.disable()  # all that is imported stays
`;
const IMPORTS = `
import gc, tickreel.browser
tickreel.outside.interception.install()  # each replay would, and it takes as long as a short reel
gc.freeze()  # with unfreeze, this makes all objects old without a collection
gc.unfreeze()
gc.enable()
`;

/** Starts from what `headStart` has, and puts into it what it lacks. */
export async function bootPython(
  given: Promise<HeadStart>,
  jsglobals?: object,
): Promise<PyodideAPI> {
  const [headStart, interpreter, packages, memory] = await Promise.all([
    given,
    fetchInterpreter(given.then(({ compiled }) => compiled)),
    downloadArchive(new URL(`${RUNTIME_FOLDERS.tickreel}packages.gzip`, site)),
    given.then(({ snapshot }) => snapshot && readMemory(snapshot).catch(console.warn)),
  ]);
  const { snapshot } = headStart;
  headStart.compiled = interpreter.compiled;
  // With this seed, a set of strings has one order for all who open a reel.
  const common = { jsglobals: jsglobals ?? globalThis, env: { PYTHONHASHSEED: "0" } };
  const load = (settings: PyodideConfig, restored?: Snapshot) =>
    interpreter.load({ ...common, ...settings }, async (module, folder) => {
      for (const [name, code] of Object.entries(packages)) {
        if (name.endsWith(".so")) await linkEarly(module, `${folder}/${name}`, code);
      }
      if (restored) prepareRestoring(module, restored);
    });

  if (snapshot && memory) {
    try {
      const pyodide = await load(settingsFor(memory), snapshot);
      finishRestoring(pyodide, snapshot);
      addPackages(pyodide, packages);
      return pyodide;
    } catch (error) {
      console.warn(error); // a new snapshot takes its place
    }
  }
  const pyodide = await load({});
  runApart(pyodide, SETTINGS);
  addPackages(pyodide, packages);
  runApart(pyodide, IMPORTS);
  try {
    headStart.snapshot = takeSnapshot(pyodide);
  } catch (error) {
    console.warn(error); // in a browser that we have not tried, each Python may have to start anew
  }
  return pyodide;
}

/** It leaves no name where the console would show it. */
function runApart(pyodide: PyodideAPI, code: string): void {
  pyodide.runPython(`exec(${JSON.stringify(code)}, {})`);
}
