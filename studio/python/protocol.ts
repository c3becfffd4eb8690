import type { Conclusion, StudioRequest, WorkshopRequest } from "./messages";

export const CATALOG_FILE = "programs.json";

export interface Catalog {
  programs: { name: string; wheel: string }[];
  packages: string[];
  films?: string[];
}

export interface NamedBlob {
  name: string;
  blob: Blob;
}

/** What the user chose. `blob` is null for a folder. `added` has the files of each added program. */
export interface ReelSource {
  name: string;
  blob: Blob | null;
  anyRevision: boolean;
  added: NamedBlob[][];
  /** Hides the site's programs, to learn whether the added files have the reel's. */
  onlyAdded?: boolean;
  /** Set if the browser has failed with `reel`. The server answers then, or else a `film`. */
  local?: { film: Blob | null; reel: Blob | null; browser: Conclusion };
  /** The user wants the browser's result, whatever it is. */
  staysInBrowser?: boolean;
}

/** The memory of a Python that has imported Tickreel, and has run no program. */
export interface Snapshot {
  memory: Blob;
  /** Where the bytes of `memory` belong. */
  parts: { at: number; length: number }[];
  checksum: number;
  /** How many compiled functions its memory may point to. */
  functions: number;
  libraries: [handle: string, path: string][];
  /** What it holds of JavaScript, as Pyodide describes it. */
  references: object;
}

/** What an earlier Python has prepared, so that a new one starts sooner. */
export interface HeadStart {
  compiled?: WebAssembly.Module;
  snapshot?: Snapshot;
}

/**
 * `other` is a reel to compare with. `try` installs the wheels among some files. `keep` loads the
 * open reel's program, so that `reopen` and `row` can go on to other reels. See reuse.ts.
 */
export type WorkerCommand =
  | { type: "start"; headStart: HeadStart }
  | { type: "open"; source: ReelSource; other?: ReelSource }
  | { type: "keep" }
  | { type: "reopen"; source: ReelSource }
  | { type: "try"; files: NamedBlob[] }
  | { type: "row"; source: ReelSource; name: string }
  | { type: "ask"; request: StudioRequest }
  | { type: "workshop"; request: WorkshopRequest; file?: Blob };

/** Starting, and each command after it, ends with `done` or `failed`. */
export type WorkerEvent =
  | { type: "message"; json: string; data: Uint8Array<ArrayBuffer> }
  | { type: "done"; prepared?: HeadStart; isDeclined?: boolean; isSpent?: boolean }
  | { type: "failed"; problem: string };

/** The way to one Python, wherever it runs. */
export interface Link {
  send(command: WorkerCommand): void;
  close(): void;
}

export type Receive = (event: WorkerEvent) => void;
export type Connect = (receive: Receive) => Link;

/** A request that Python or a server has refused. Its message says why, and nothing has changed. */
export class Refused extends Error {}

/** The last line of a traceback says the most. */
export function failureOf(error: unknown): WorkerEvent {
  const text = error instanceof Error ? error.message : String(error);
  return { type: "failed", problem: text.trim().split("\n").at(-1) ?? "" };
}
