import { signal } from "@preact/signals";
import type { SeriesView } from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { Fallback } from "./fallback";
import { Verification } from "./verification";
import { type Bookmark, Viewing } from "./viewing";

/** One chosen file, from its verification to its closing. */
export class Session {
  readonly viewing = signal<Viewing | null>(null);
  readonly verification: Verification;
  readonly fallback: Fallback;

  constructor(
    readonly source: ReelSource,
    private readonly start: Bookmark = {},
    onSeries: (view: SeriesView, unpacked: Blob | null) => void = () => {},
  ) {
    this.verification = new Verification(source, {
      onOutline: (outline) => {
        this.viewing.value = new Viewing(outline, this.verification, source, start);
      },
      onGrowth: (growth) => this.viewing.value?.grow(growth),
      onChunk: (loaded) => this.viewing.value?.addChunk(loaded),
      onFirstState: (state) => {
        const viewing = this.viewing.value;
        if (viewing?.playhead.tick.value === state.tick) viewing.inspector.state.value ??= state;
      },
      onSeries,
      onEnd: () => this.viewing.value?.announce(),
    });
    this.fallback = new Fallback(source, this.verification);
  }

  bookmark(): Bookmark {
    return this.viewing.value?.bookmark() ?? this.start;
  }

  close(): void {
    this.fallback.close();
    this.verification.cancel();
    this.viewing.value?.close();
  }
}
