// Loads Pyodide itself, from the site's own files alone. It runs in a worker.
import type { PyodideAPI, PyodideConfig } from "pyodide";
import { compile, WASM_FILE } from "./compiling";
import { download, downloadBytes, embedded, pyodideFolder } from "./downloads";
import type { Internals } from "./internals";

const EMPTY_MODULE = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);
const [STDLIB, LOCK] = ["python_stdlib.zip", "pyodide-lock.json"];

type Prepare = (module: Internals, sitePackages: string) => Promise<void>;

/** What Pyodide is made of. None of it has any state. */
export interface Interpreter {
  compiled: WebAssembly.Module;
  /** `prepare` gets Emscripten's module before Python starts in it. */
  load(config: PyodideConfig, prepare: Prepare): Promise<PyodideAPI>;
}

/** Fetches all at once. Pyodide would wait for its scripts first, and hang if a file did not come. */
export async function fetchInterpreter(
  given: Promise<WebAssembly.Module | undefined>,
): Promise<Interpreter> {
  // Where WebAssembly is blocked, this fails before any download.
  new WebAssembly.Module(EMPTY_MODULE);
  const [compiled, loader, runtime, stdlib, lockFileContents] = await Promise.all([
    given.then((module) => module ?? download(pyodideFolder + WASM_FILE).then(compile)),
    importScript("pyodide.js") as Promise<typeof import("pyodide")>,
    importScript("pyodide.asm.js"),
    downloadBytes(pyodideFolder + STDLIB),
    download(pyodideFolder + LOCK).then((response) => response.text()),
  ]);
  const load: Interpreter["load"] = (config, prepare) => {
    // Pyodide would hang if it cannot instantiate, and go on if `fsInit` fails.
    const { promise: failure, reject } = Promise.withResolvers<never>();
    WebAssembly.instantiateStreaming = async (_, imports) => {
      const instance = WebAssembly.instantiate(compiled, imports);
      instance.catch(reject);
      return { module: compiled, instance: await instance };
    };
    let module: Internals;
    const loading = () =>
      loader.loadPyodide({
        ...config,
        indexURL: pyodideFolder,
        lockFileContents,
        packageBaseUrl: pyodideFolder,
        createPyodideModule(settings) {
          module = settings as never; // Emscripten makes its module of this object
          return runtime.default(settings);
        },
        fsInit: (_, { sitePackages }) => prepare(module, sitePackages).catch(reject),
      });
    return withFetched(stdlib, () => Promise.race([failure, loading()]));
  };
  return { compiled, load };
}

function importScript(name: string) {
  return import(/* @vite-ignore */ embedded?.scripts[name] ?? pyodideFolder + name);
}

/** Answers Pyodide's own requests, for which it has no option. */
async function withFetched<Result>(stdlib: ArrayBuffer, work: () => Promise<Result>) {
  const plain = globalThis.fetch;
  const bodies = new Map([
    [pyodideFolder + STDLIB, stdlib],
    [pyodideFolder + WASM_FILE, null],
  ]);
  globalThis.fetch = async (url, options) =>
    bodies.has(`${url}`) ? new Response(bodies.get(`${url}`)) : plain(url, options);
  try {
    return await work();
  } finally {
    globalThis.fetch = plain;
  }
}
