// Starts Pyodide in a worker, from the site's own files alone.
import type { PyodideAPI } from "pyodide";

/** In an exported file, its loader says where the site pretends to be, and has the scripts. */
const { embedded } = globalThis as { embedded?: { site: string; scripts: Record<string, string> } };
const scriptUrl = import.meta.url;
export const site = embedded ? new URL(embedded.site) : new URL("..", scriptUrl);
const pyodideFolder = new URL(RUNTIME_FOLDERS.pyodide, site).href;
const EMPTY_MODULE = new Uint8Array([0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]);

export async function download(url: string | URL, options?: RequestInit): Promise<Response> {
  const response = await fetch(url, options);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

async function downloadBytes(url: string | URL): Promise<ArrayBuffer> {
  return (await download(url)).arrayBuffer();
}

export async function bootPython(): Promise<PyodideAPI> {
  // Pyodide would hang, not fail, where WebAssembly is blocked.
  new WebAssembly.Module(EMPTY_MODULE);
  const [pyodide, packages] = await Promise.all([
    Promise.race([loadInterpreter(), watchWasmLoading()]),
    downloadBytes(new URL(`${RUNTIME_FOLDERS.tickreel}packages.zip`, site)),
  ]);
  unpackPackages(pyodide, packages);
  return pyodide;
}

/** A later group of wheels replaces packages of an earlier one. */
export async function installWheels(pyodide: PyodideAPI, groups: string[][]): Promise<void> {
  if (groups.flat().length === 0) return;
  unpackPackages(pyodide, await downloadBytes(`${pyodideFolder}micropip.zip`));
  const { install } = pyodide.pyimport("micropip");
  for (const urls of groups.filter((group) => group.length > 0)) {
    // The site has every dependency already, and micropip must not ask a package index.
    await install.callKwargs(pyodide.toPy(urls), { deps: false, reinstall: true });
  }
}

function importScript(name: string) {
  return import(/* @vite-ignore */ embedded?.scripts[name] ?? pyodideFolder + name);
}

async function loadInterpreter(): Promise<PyodideAPI> {
  const [loader, runtime] = await Promise.all([
    importScript("pyodide.js") as Promise<typeof import("pyodide")>,
    importScript("pyodide.asm.js"),
  ]);
  return loader.loadPyodide({ indexURL: pyodideFolder, createPyodideModule: runtime.default });
}

/** Rejects if the WebAssembly does not load, and lets it load whatever type the server gives it. */
function watchWasmLoading(): Promise<never> {
  const instantiate = WebAssembly.instantiateStreaming;
  const headers = { "Content-Type": "application/wasm" };
  return new Promise((_, reject) => {
    WebAssembly.instantiateStreaming = async (source, imports) => {
      try {
        const response = await source;
        const isTyped = response.headers.get("Content-Type") === headers["Content-Type"];
        return await instantiate(
          isTyped ? response : new Response(response.body, { headers }),
          imports,
        );
      } catch (error) {
        reject(error);
        throw error;
      }
    };
  });
}

function unpackPackages(pyodide: PyodideAPI, archive: ArrayBuffer): void {
  const extractDir: string = pyodide.runPython("import site; site.getsitepackages()[0]");
  pyodide.unpackArchive(archive, "zip", { extractDir });
  pyodide.runPython("import importlib; importlib.invalidate_caches()");
}
