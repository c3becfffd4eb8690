import type { ReelSource } from "../python/protocol";

/** What the studio tells the console's frame. Nothing goes back, and no code goes either way. */
export interface Briefing {
  opening?: { source: ReelSource; isNative: boolean };
  tick: number;
}
