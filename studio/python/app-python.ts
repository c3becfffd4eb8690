// Each replay of an app gets a Python of its own within the worker, as it gets a process natively.
// The two Pythons take turns by stack switching. See browser/turns.py.
import type { PyodideAPI } from "pyodide";
import { bootPython } from "./boot";
import type { HeadStart } from "./protocol";

type Install = (pyodide: PyodideAPI) => Promise<unknown>;
/** Gives a Python the other's message. Without one, it says that the other has ended. */
type Deliver = (message?: Uint8Array) => void;

export const canSwitchStacks = "promising" in WebAssembly;

/** `install` gives a new Python the files and packages that the worker's own has. */
export function appStarter(
  headStart: HeadStart,
  install: Install,
): (toWorker: Deliver) => Promise<Deliver> {
  const boot = async () => {
    const pyodide = await withoutListeners(() =>
      bootPython(Promise.resolve(headStart), ownGlobals()),
    );
    await install(pyodide);
    pyodide.pyimport("tickreel.browser.app_side");
    return pyodide;
  };
  let spare: Promise<PyodideAPI> | undefined;
  let started = 0;
  const prepare = () => {
    spare ??= boot();
    spare.catch(() => {}); // whoever takes it hears of the failure
  };
  return async (toWorker) => {
    const booting = spare ?? boot();
    spare = undefined;
    const pyodide = await booting;
    // A worker that has gone back once will do so again. The timer waits until it has answered.
    if (++started > 1) setTimeout(prepare);
    return serve(pyodide, toWorker);
  };
}

/** An app that is abandoned runs no further line: its Python exits, and is collected. */
function serve(pyodide: PyodideAPI, toWorker: Deliver): Promise<Deliver> {
  const side = pyodide.pyimport("tickreel.browser.app_side");
  const turns = side.Turns();
  let toApp: Deliver | null = turns.deliver;
  const ready = Promise.withResolvers<Deliver>();
  let isReady = false;
  turns.post = (message: Uint8Array) => {
    if (isReady) return toWorker(message);
    isReady = true;
    ready.resolve((request) => {
      if (request) return toApp ? toApp(request) : toWorker();
      toApp?.();
      toApp = null;
    });
  };
  side.replay.callPromising(turns).catch((error: unknown) => {
    if (!toApp) return; // it was told to end
    toApp = null;
    console.error(error);
    if (isReady) toWorker();
    else ready.reject(new Error(String(error)));
  });
  return ready.promise;
}

const listening = { addEventListener, MessageChannel };
let boots = 0;

/** Pyodide's listeners serve an event loop that an app lacks, and would keep its Python for good. */
async function withoutListeners(boot: () => Promise<PyodideAPI>): Promise<PyodideAPI> {
  boots++;
  Object.assign(globalThis, { addEventListener() {}, MessageChannel: undefined });
  try {
    return await boot();
  } finally {
    if (--boots === 0) Object.assign(globalThis, listening);
  }
}

/** The guard wraps `fetch` and the like. In the worker's globals, that would outlive the app. */
function ownGlobals(): object {
  const own: Record<PropertyKey, unknown> = { XMLHttpRequest: class extends XMLHttpRequest {} };
  return new Proxy(own, {
    has: (_, name) => name in own || name in globalThis,
    get(_, name) {
      if (name in own) return own[name];
      const value = Reflect.get(globalThis, name);
      const isMethod = typeof value === "function" && !/^[A-Z]/.test(String(name));
      return isMethod ? value.bind(globalThis) : value;
    },
  });
}
