// A page that is left loses the writes that IndexedDB has not finished. The last keystrokes
// therefore go to localStorage, which writes at once, and the next visit takes them from there.
import type { Edits } from "./edits";

export interface Forms {
  edits: Map<string, Edits>;
  picked: string | null;
}

const itemOf = (drafts: string) => `tickreel-workshop ${drafts}`;

export function writeBackup(drafts: string, { edits, picked }: Partial<Forms>): void {
  try {
    localStorage.setItem(itemOf(drafts), JSON.stringify({ edits: edits && [...edits], picked }));
  } catch {
    // The page is going, so there is nobody to tell.
  }
}

export function takeBackup(drafts: string): Partial<Forms> {
  try {
    const { edits, ...rest } = JSON.parse(localStorage.getItem(itemOf(drafts)) ?? "{}");
    localStorage.removeItem(itemOf(drafts));
    return edits ? { ...rest, edits: new Map(edits) } : rest;
  } catch {
    return {};
  }
}
