// The worker: one Python, one reel. It passes questions in and messages out, and decides nothing.
import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { bootPython } from "./boot";
import { openReel, tryToInstall } from "./opening";
import { type FromWorker, failureOf, type ToWorker } from "./protocol";

declare const self: DedicatedWorkerGlobalScope;

let pyodide: PyodideAPI;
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
  pyodide.pyimport("tickreel.browser");
}

async function obey(order: ToWorker): Promise<void> {
  if (order.type === "open") reel = await openReel(pyodide, send, order.source, order.other);
  else if (order.type === "try") await tryToInstall(pyodide, order.files);
  else reel.answer(JSON.stringify(order.question));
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
