import { signal } from "@preact/signals";
import { lastUpTo } from "../math/search";
import type { ScreenClip } from "../python/messages";

// No less than an exported file holds, which cannot film again.
const BUDGET_BYTES = 256 * 2 ** 20;
const BYTES_A_FRAME = 100;

export interface Clip extends ScreenClip {
  frames: NonNullable<ScreenClip["frames"]>;
  data: Uint8Array<ArrayBuffer>;
}

/** What the screen shows at a tick: a frame of a clip. */
export interface Shot {
  clip: Clip;
  index: number;
  tick: number;
  digest: string;
  isRecorded: boolean;
}

function sizeOf({ data, frames }: Clip): number {
  return data.length + BYTES_A_FRAME * frames.length;
}

/** The clips that have arrived, in the order of their ticks. */
export class Clips {
  /** No tick after this one can be filmed. */
  readonly reach;
  private readonly all: Clip[] = [];
  private readonly changes = signal(0);
  private bytes = 0;

  constructor(
    private readonly first: number,
    last: number,
    private readonly budget = BUDGET_BYTES,
  ) {
    this.reach = signal(last);
  }

  /** Whether more film would only push other film out. */
  get isFull(): boolean {
    return this.bytes > 0.9 * this.budget;
  }

  /** Those furthest from `playhead` make room. */
  add(message: ScreenClip, data: Uint8Array<ArrayBuffer>, playhead: number): void {
    const { all } = this;
    const clip = { ...message, frames: message.frames ?? [], data };
    const before = this.indexAt(clip.first);
    if ((all[before]?.last ?? -1) >= clip.first) return;
    all.splice(before + 1, 0, clip);
    this.bytes += sizeOf(clip);
    while (this.bytes > this.budget && all.length > 4) {
      const isEarlyFurther =
        playhead - (all[0] as Clip).last > (all.at(-1) as Clip).first - playhead;
      this.bytes -= sizeOf((isEarlyFurther ? all.shift() : all.pop()) as Clip);
    }
    this.changes.value++;
  }

  /**
   * The frame that a tick shows, or else the tick that has to be filmed first, or null if it has
   * none. The ticks before the run's first frame show that frame.
   */
  at(tick: number): Shot | number | null {
    this.changes.value;
    if (tick > this.reach.value) return null;
    const clip = this.all[this.indexAt(tick)];
    if (!clip || tick > clip.last) return tick;
    const index = lastUpTo(clip.frames, ([from]) => from, tick);
    if (index < 0 && clip.held !== null) return this.at(clip.held);
    return clip.frames.length > 0 ? shotOf(clip, Math.max(0, index)) : this.at(clip.last + 1);
  }

  /** The next clip with a picture, forwards or backwards. */
  beside(clip: Clip, direction: number): Clip | undefined {
    const neighbour = this.all[this.indexAt(clip.first) + direction];
    return neighbour?.frames.length ? neighbour : undefined;
  }

  /** The first stretch without film that ends at `tick` or later. */
  gapFrom(tick: number): { first: number; last: number } | null {
    this.changes.value;
    let index = this.indexAt(tick);
    for (; ; index++) {
      const first = (this.all[index]?.last ?? this.first - 1) + 1;
      const last = Math.min((this.all[index + 1]?.first ?? Infinity) - 1, this.reach.value);
      if (first <= last && tick <= last) return { first, last };
      if (index + 1 >= this.all.length) return null;
    }
  }

  /** The share of the run that has its film. */
  share(): number {
    this.changes.value;
    const filmed = this.all.reduce((sum, { first, last }) => sum + last - first + 1, 0);
    return filmed / (this.reach.value - this.first + 1);
  }

  private indexAt(tick: number): number {
    return lastUpTo(this.all, ({ first }) => first, tick);
  }
}

function shotOf(clip: Clip, index: number): Shot {
  const [tick, , digest, isRecorded] = clip.frames[index] as Clip["frames"][number];
  return { clip, index, tick, digest, isRecorded };
}

export function isShot(found: Shot | number | null): found is Shot {
  return found !== null && typeof found !== "number";
}
