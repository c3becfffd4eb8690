// Each replay of an app gets a Python of its own within the worker, as it gets a process natively.
// The two Pythons take turns by stack switching. See browser/turns.py.
import type { PyodideAPI } from "pyodide";
import { bootPython, interpreter } from "./boot";

type Install = (pyodide: PyodideAPI) => Promise<unknown>;
/** Gives a Python the other's message. Without one, it says that the other has ended. */
type Deliver = (message?: Uint8Array) => void;

export const canSwitchStacks = "promising" in WebAssembly;

/** `install` gives a new Python the files and packages that the worker's own has. */
export function appStarter(install: Install): (toWorker: Deliver) => Promise<Deliver> {
  const boot = async () => {
    // Strings hash otherwise than natively whatever the seed, but all replays here should agree.
    const env = { PYTHONHASHSEED: "0" };
    const pyodide = await bootPython(interpreter, { env, jsglobals: ownGlobals() });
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

/** An app that is abandoned never runs again, and its whole Python is collected. */
function serve(pyodide: PyodideAPI, toWorker: Deliver): Promise<Deliver> {
  const side = pyodide.pyimport("tickreel.browser.app_side");
  const turns = side.Turns();
  const toApp: Deliver = turns.deliver;
  const ready = Promise.withResolvers<Deliver>();
  let [isReady, hasEnded] = [false, false];
  turns.post = (message: Uint8Array) => {
    if (isReady) return toWorker(message);
    isReady = true;
    ready.resolve((request) => (hasEnded ? toWorker() : toApp(request)));
  };
  side.replay.callPromising(turns).catch((error: unknown) => {
    console.error(error);
    hasEnded = true;
    if (isReady) toWorker();
    else ready.reject(new Error(String(error)));
  });
  return ready.promise;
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
