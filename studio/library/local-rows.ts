// The local Python's row for a reel that the browser has failed with, as opening it would show.

import { PythonWorker, Stopped } from "../python/client";
import type { LibraryRow } from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { server } from "../python/server";
import { connectToServer } from "../python/server-link";
import { hasRun, isPreferred, mayCheckLocally } from "../session/local-check";
import type { Entry, Outcome } from "./entry";

/** Null if the browser's outcome stands. `onStart` gets the Python, which its caller may end. */
export async function localOutcome(
  { file }: Entry,
  source: ReelSource,
  browser: Outcome,
  onStart: (worker: PythonWorker) => void,
): Promise<Outcome | null> {
  const verdict = browser.row?.verdict ?? "interrupted";
  if (!mayCheckLocally(source, { verdict })) return null;
  const row = server.isFallback
    ? await askServer(file.name, source, onStart)
    : await file.readRow?.().catch(() => null);
  if (!row?.verdict || !hasRun(row.verdict)) return null;
  if (!isPreferred({ ...browser.row, verdict }, { ...row, verdict: row.verdict })) return null;
  return { row, problem: null, checkedBy: server.isFallback ? "local Python" : "the publisher" };
}

async function askServer(
  name: string,
  source: ReelSource,
  onStart: (worker: PythonWorker) => void,
): Promise<LibraryRow | null> {
  const worker = new PythonWorker(connectToServer);
  onStart(worker);
  let row: LibraryRow | null = null;
  try {
    await worker.open(source);
    await worker.stream({ kind: "ask-row", name }, (message) => {
      if (message.kind === "library-row") row = message;
    });
    return row;
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return null;
  } finally {
    worker.end();
  }
}
