// A page that is left loses the writes that IndexedDB has not finished. The last keystrokes
// therefore go to localStorage, which writes at once, and the next visit takes them from there.
import type { Edits } from "./edits";

export interface Forms {
  edits: Map<string, Edits>;
  picked: string | null;
}

const itemOf = (drawer: string) => `tickreel-workshop ${drawer}`;

export function pocket(drawer: string, { edits, picked }: Partial<Forms>): void {
  try {
    localStorage.setItem(itemOf(drawer), JSON.stringify({ edits: edits && [...edits], picked }));
  } catch {
    // The page is going, so there is nobody to tell.
  }
}

export function emptyPocket(drawer: string): Partial<Forms> {
  try {
    const { edits, ...rest } = JSON.parse(localStorage.getItem(itemOf(drawer)) ?? "{}");
    localStorage.removeItem(itemOf(drawer));
    return edits ? { ...rest, edits: new Map(edits) } : rest;
  } catch {
    return {};
  }
}
