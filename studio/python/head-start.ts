// Hands what the first Python has prepared to the later ones, also on a later visit.

import { createStore, get, set } from "idb-keyval";
import { delay } from "../ui/delay";
import { compile, WASM_FILE } from "./compiling";
import type { HeadStart, Link, Receive, Snapshot } from "./protocol";

// If the browser's storage takes longer than this, starting without a snapshot is quicker.
const STORAGE_MS = 400;

/** A stored snapshot fits only while these are unchanged, since Python reads them at its start. */
const fitting = JSON.stringify([
  RUNTIME_FOLDERS,
  navigator.userAgent,
  navigator.language,
  new Date(2000, 0).getTimezoneOffset(),
  new Date().getTimezoneOffset(),
]);
const key = new URL(".", document.baseURI).pathname;
const store = () => createStore("tickreel-python", "snapshots");

let headStart: HeadStart = {};
let stored: Promise<unknown> | undefined;
let compiling: Promise<unknown> | undefined;

/** Starts the Python of a new worker. */
export function startPython(connect: (receive: Receive) => Link, receive: Receive): Link {
  const link = connect((event) => {
    if (event.type === "done" && event.prepared) headStart = { ...headStart, ...event.prepared };
    receive(event);
  });
  Promise.all([stored, compiling]).then(() => link.send({ type: "start", headStart }));
  return link;
}

/** Compiles in the page, which outlasts the workers and so can have the machine code kept. */
export function compileForAll(): void {
  compiling = fetch(RUNTIME_FOLDERS.pyodide + WASM_FILE)
    .then(compile)
    .then((compiled) => Object.assign(headStart, { compiled }))
    .catch(() => {}); // the worker tries again, and says what is wrong
}

/** Takes the snapshot of an earlier visit. Once `whenIdle` resolves, it stores a new one. */
export async function keepSnapshot(whenIdle: () => Promise<void>): Promise<void> {
  let kept: Snapshot | undefined;
  try {
    const reading = get<{ fitting: string; snapshot: Snapshot }>(key, store()).then((found) => {
      if (found?.fitting === fitting && !headStart.snapshot) kept = found.snapshot;
      headStart.snapshot ??= kept;
    });
    stored = Promise.race([reading.catch(() => {}), delay(STORAGE_MS)]);
    await whenIdle();
    const { snapshot } = headStart;
    if (snapshot && snapshot !== kept) await set(key, { fitting, snapshot }, store());
  } catch {
    // Without storage, each visit is a first one.
  }
}
