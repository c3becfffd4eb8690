// What the page has open, as the browser's Back and Forward know it. See shell/history.ts.
import { signal } from "@preact/signals";
import { randomId } from "../ui/random-id";
import type { Bookmark } from "./viewing";

export interface Visit {
  /** It is unique across reloads, which the browser's history outlasts. */
  readonly id: string;
  readonly name: string;
  reopen(start?: Bookmark): void;
  /** Where the user was on leaving. */
  left?: Bookmark;
  /** A sentence on where to find it after a reload, if that is not obvious. */
  whereKept?: string;
}

/** Null on the first page. */
export const visit = signal<Visit | null>(null);

/** The folder from this device whose table stands in for the first page, also beneath a visit. */
export const folderVisit = signal<Visit | null>(null);

/** Gives what has just been opened an entry in the history. Call it in one batch with `goHome`. */
export function beginVisit(name: string, reopen: Visit["reopen"]): void {
  visit.value = newVisit(name, reopen);
}

export function newVisit(name: string, reopen: Visit["reopen"]): Visit {
  return { id: randomId(), name, reopen };
}
