// The worker: one Python, and one reel at a time. It passes requests in and replies out, and decides nothing.
import type { PyodideAPI } from "pyodide";
import type { PyProxy } from "pyodide/ffi";
import { bootPython } from "./boot";
import { embedded } from "./downloads";
import type { StudioRequest } from "./messages";
import { askReel, downloadCatalog, openReel, tryToInstall } from "./opening";
import {
  type Catalog,
  failureOf,
  type HeadStart,
  type ReelSource,
  type WorkerCommand,
  type WorkerEvent,
} from "./protocol";
import { ReusablePython } from "./reuse";

type Outcome = Omit<Extract<WorkerEvent, { type: "done" }>, "type">;

declare const self: DedicatedWorkerGlobalScope;

const starting = Promise.withResolvers<HeadStart>();
// Its downloads need not wait for the command to start, which hears of a failure.
const booting = bootPython(starting.promise);
booting.catch(() => {});

let pyodide: PyodideAPI;
let headStart: HeadStart;
let reel: PyProxy | undefined;
let opened: { source: ReelSource; catalog: Catalog };
let reusable: ReusablePython | null = null;
let workshop: PyProxy | undefined;

function post(message: WorkerEvent, transfer: Transferable[] = []): void {
  self.postMessage(message, transfer);
}

// The text comes as bytes, because Pyodide takes 30 bytes a character to convert a string.
function send(text: PyProxy, bytes: PyProxy): void {
  const json = new TextDecoder().decode(text.toJs());
  const data: Uint8Array<ArrayBuffer> = bytes.toJs();
  post({ type: "message", json, data }, [data.buffer]);
}

/** Gives what this start has prepared for later ones. */
async function start(given: HeadStart): Promise<HeadStart> {
  headStart = { ...given };
  starting.resolve(headStart);
  pyodide = await booting;
  const { compiled, snapshot } = headStart;
  return {
    // An exported file's workers each have an origin of their own, and so cannot share a module.
    ...(!embedded && { compiled }),
    ...(snapshot !== given.snapshot && { snapshot }),
  };
}

async function run(command: WorkerCommand): Promise<Outcome> {
  if (command.type === "start") return { prepared: await start(command.headStart) };
  if (command.type === "keep") return { isDeclined: !keep() };
  if (command.type === "reopen") return { isDeclined: !(await reopen(command.source)) };
  if (command.type === "open") await open(command.source, command.other);
  else if (command.type === "try") await tryToInstall(pyodide, command.files);
  else if (command.type === "workshop")
    await serveWorkshop(JSON.stringify(command.request), command.file);
  else if (command.type === "row") await checkRow(command.source, command.name);
  else await ask(command.request);
  return { isSpent: reusable?.isAsNew === false };
}

async function open(source: ReelSource, other?: ReelSource): Promise<void> {
  opened = { source, catalog: await downloadCatalog() };
  reel = await openReel(pyodide, headStart, opened.catalog, send, source, other);
}

function keep(): boolean {
  reusable = reel ? ReusablePython.of(pyodide, reel, opened.source) : null;
  return reusable !== null;
}

/** A wheel is named by its contents, so the catalog tells whether a program has changed. */
async function reopen(source: ReelSource): Promise<boolean> {
  if (!reusable?.isAsNew) return false;
  const isCurrent = JSON.stringify(await downloadCatalog()) === JSON.stringify(opened.catalog);
  return isCurrent && reusable.reopen(source);
}

/** It sends nothing once this Python is no longer as new. */
async function checkRow(source: ReelSource, name: string): Promise<void> {
  if (!reusable?.isAsNew) return;
  if (await reusable.reopen(source)) await ask({ kind: "ask-row", name });
  else reusable.describe(name);
}

async function ask(request: StudioRequest): Promise<void> {
  if (reusable) reusable.answer(JSON.stringify(request));
  else if (reel) await askReel(reel, JSON.stringify(request));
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

self.onmessage = ({ data }: MessageEvent<WorkerCommand>) => {
  run(data).then(
    (outcome) => post({ type: "done", ...outcome }),
    (error) => {
      console.error(error);
      post(failureOf(error));
    },
  );
};
