import type { Question } from "./messages";

export const CATALOG_FILE = "programs.json";

export interface Catalog {
  programs: { wheel: string }[];
  packages: string[];
}

/** What the user chose. `blob` is null for a folder. */
export interface ReelSource {
  name: string;
  blob: Blob | null;
  anyRevision: boolean;
}

export type ToWorker = { type: "open"; source: ReelSource } | { type: "ask"; question: Question };

/** Starting, and each order after it, ends with `done` or `failed`. */
export type FromWorker =
  | { type: "message"; json: string; data: Uint8Array<ArrayBuffer> }
  | { type: "done" }
  | { type: "failed"; problem: string };
