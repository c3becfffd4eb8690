// The worker: one Python, one reel. It passes questions in and messages out, and decides nothing.
import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { bootPython } from "./boot";
import { openReel, tryToInstall } from "./opening";
import { type FromWorker, failureOf, type ToWorker } from "./protocol";

declare const self: DedicatedWorkerGlobalScope;

let pyodide: PyodideAPI;
let reel: PyProxy | undefined;
let workshop: PyProxy | undefined;

function post(message: FromWorker, transfer: Transferable[] = []): void {
  self.postMessage(message, transfer);
}

// The text comes as bytes, because Pyodide takes 30 bytes a character to convert a string.
function send(text: PyProxy, bytes: PyProxy): void {
  const json = new TextDecoder().decode(text.toJs());
  const data: Uint8Array<ArrayBuffer> = bytes.toJs();
  post({ type: "message", json, data }, [data.buffer]);
}

async function start(): Promise<void> {
  pyodide = await bootPython();
  pyodide.pyimport("tickreel.browser");
}

async function obey(order: ToWorker): Promise<void> {
  if (order.type === "open") reel = await openReel(pyodide, send, order.source, order.other);
  else if (order.type === "try") await tryToInstall(pyodide, order.files);
  else if (order.type === "workshop") await serveWorkshop(order.json, order.file);
  else reel?.answer(JSON.stringify(order.request));
}

async function serveWorkshop(json: string, file?: Blob): Promise<void> {
  workshop ??= pyodide
    .pyimport("tickreel.browser.workshop")
    .OpenWorkshop(send, ...(reel ? [reel.path, reel.programs] : []));
  if (!file) return workshop?.answer(json);
  const data: PyProxy = pyodide.toPy(await file.arrayBuffer());
  workshop?.answer(json, data);
  data.destroy();
}

function report(work: Promise<void>): void {
  work.then(
    () => post({ type: "done" }),
    (error) => {
      console.error(error);
      post(failureOf(error));
    },
  );
}

self.onmessage = ({ data }: MessageEvent<ToWorker>) => report(obey(data));
report(start());
