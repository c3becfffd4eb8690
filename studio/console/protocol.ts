import type { ConsoleOutput } from "../python/messages";
import type { ReelSource } from "../python/protocol";

/** The id that the frame gives its body, once its scripts have all come. */
export const LOADED = "console";

export interface Entry {
  source: string;
  tick: number;
  output: Pick<ConsoleOutput, "text" | "failed"> | null;
  /** The reel was verified anew after this entry, which ended its Python. */
  isBeforeRestart?: boolean;
}

/** All that the frame tells the studio, which only keeps it for the next frame. It is never run. */
export interface ConsoleHistory {
  entries: Entry[];
  draft: string;
}

/** What the studio tells the console's frame. */
export interface ToConsole {
  opening?: { source: ReelSource; isNative: boolean; earlier: ConsoleHistory };
  tick: number;
}
