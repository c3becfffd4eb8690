// What PyScript loads in place of Pyodide's own module, so that the console has Tickreel too.
import type { PyodideAPI } from "pyodide";
import { bootPython } from "../python/boot";
import { askReel, downloadCatalog, openReel, type Send } from "../python/opening";
import type { NamedBlob, ReelSource } from "../python/protocol";

export const version = "tickreel";

export async function loadPyodide(): Promise<PyodideAPI> {
  const headStart = {};
  const pyodide = await bootPython(Promise.resolve(headStart));
  pyodide.registerJsModule("console_host", {
    open_source: async (json: string, send: Send) =>
      openReel(pyodide, headStart, await downloadCatalog(), send, await sourceIn(json)),
    ask_reel: askReel,
  });
  return pyodide;
}

async function sourceIn(json: string): Promise<ReelSource> {
  const source = JSON.parse(json);
  const files: { blob: string | NamedBlob["blob"] }[] = [source, ...source.added.flat()];
  for (const file of files) file.blob = await (await fetch(file.blob as string)).blob();
  return source;
}
