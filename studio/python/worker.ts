// The worker: one Python, one reel. It passes questions in and messages out, and decides nothing.
import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { bootPython, download, installWheels, site } from "./boot";
import { CATALOG_FILE, type FromWorker, type ReelSource, type ToWorker } from "./protocol";

declare const self: DedicatedWorkerGlobalScope;

const FOLDER = "/reel";
let pyodide: PyodideAPI;
let browser: PyProxy;
let reel: PyProxy;

function post(message: FromWorker, transfer: Transferable[] = []): void {
  self.postMessage(message, transfer);
}

function send(json: string, bytes: PyProxy): void {
  const data: Uint8Array<ArrayBuffer> = bytes.toJs();
  post({ type: "message", json, data }, [data.buffer]);
}

async function start(): Promise<void> {
  pyodide = await bootPython();
  browser = pyodide.pyimport("tickreel.browser");
}

async function open({ name, blob, anyRevision }: ReelSource): Promise<void> {
  const path = `${FOLDER}/${name}`;
  pyodide.FS.mkdirTree(blob ? FOLDER : path);
  if (blob) {
    // This file system reads slices of the blob on demand, so the reel is never copied whole.
    const { WORKERFS } = pyodide.FS.filesystems;
    pyodide.FS.mount(WORKERFS, { blobs: [{ name, data: blob }] }, FOLDER);
  }
  const catalog = await download(new URL(CATALOG_FILE, site), { cache: "no-cache" });
  const opening = { path, catalog: await catalog.json(), any_revision: anyRevision };
  reel = browser.OpenReel(JSON.stringify(opening), send);
  const wheels: string[] = reel.wheels.toJs();
  if (wheels.length > 0) await installWheels(pyodide, wheels);
}

async function attempt(work: () => unknown): Promise<void> {
  try {
    await work();
    post({ type: "done" });
  } catch (error) {
    console.error(error);
    const text = error instanceof Error ? error.message : String(error);
    post({ type: "failed", problem: text.trim().split("\n").at(-1) ?? "" });
  }
}

self.onmessage = ({ data: order }: MessageEvent<ToWorker>) => {
  attempt(() =>
    order.type === "open" ? open(order.source) : reel.answer(JSON.stringify(order.question)),
  );
};
attempt(start);
