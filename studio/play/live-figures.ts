import { signal } from "@preact/signals";
import type { Figure, Keyframe } from "../film/chunk";
import type { FeedFrame, FilmLook } from "../python/messages";

// The picture runs this many ticks behind the frames, so that a late one causes no stutter.
const DELAY = 2;
const LONGEST_DELAY = 8;
// How much faster the picture runs for each tick that it is further behind.
const CATCHING_UP = 0.1;
// A longer move in one tick is a leap, such as through a portal, and is not smoothed.
const LONGEST_STEP = 1.5;

/** The figures of the place, moving smoothly between the ticks that frames bring. */
export class LiveFigures {
  /** The tick on the screen, with its fraction. */
  private readonly shown = signal(0);
  /** Counts the frames, since one may change the picture though the tick stays. */
  private readonly frames = signal(0);
  private latest = 0;
  private looks: FilmLook[] = [];
  private readonly tracks = new Map<string, Keyframe[]>();
  private animation: number | null = null;

  constructor(private readonly rate: number) {}

  add({ tick, whole, looks = [], poses = [], gone = [] }: FeedFrame): void {
    if (whole) {
      this.looks = [];
      this.tracks.clear();
      this.shown.value = tick;
    } else if (this.animation === null || tick - this.shown.peek() > LONGEST_DELAY) {
      this.showTick(Math.max(this.shown.peek(), tick - DELAY));
    }
    this.latest = tick;
    for (const look of looks) this.looks.push(look);
    for (const [role, id] of gone) this.extend(`${role} ${id}`, { tick, figure: null });
    for (const [role, id, number, x, y, facing, height] of poses) {
      const look = this.looks[number] as FilmLook;
      const figure = { role, id, look, x, y, facing: facing ?? Number.NaN, height };
      this.extend(`${role} ${id}`, { tick, figure });
    }
    this.frames.value++;
    if (this.animation === null) this.animateFrom(performance.now());
  }

  /** In the order of their appearance. Reading it subscribes to each change. */
  get figures(): Figure[] {
    this.frames.value;
    const tick = this.shown.value;
    const figures: Figure[] = [];
    for (const [from, to] of this.tracks.values()) {
      if (from?.figure && from.tick <= tick) figures.push(between(from.figure, to, tick));
    }
    return figures;
  }

  close(): void {
    if (this.animation !== null) cancelAnimationFrame(this.animation);
  }

  private extend(key: string, keyframe: Keyframe): void {
    const track = this.tracks.get(key) ?? [];
    track.push(keyframe);
    this.tracks.set(key, track);
  }

  private animateFrom(before: number): void {
    this.animation = requestAnimationFrame(() => {
      const [now, shown] = [performance.now(), this.shown.peek()];
      const speed = 1 + (this.latest - shown - DELAY) * CATCHING_UP;
      this.showTick(Math.min(this.latest, shown + ((now - before) / 1000) * this.rate * speed));
      this.animation = null;
      if (this.shown.peek() < this.latest) this.animateFrom(now);
    });
  }

  /** Leaves each track to begin with the keyframe that holds at this tick. */
  private showTick(tick: number): void {
    for (const [key, track] of this.tracks) {
      while (track[1] && track[1].tick <= tick) track.shift();
      if (track.length === 1 && !track[0]?.figure) this.tracks.delete(key);
    }
    this.shown.value = tick;
  }
}

/** Frames bring only changes, so a figure stood still until the tick before its next keyframe. */
function between(from: Figure, next: Keyframe | undefined, tick: number): Figure {
  if (!next?.figure) return from;
  const [to, share] = [next.figure, tick - (next.tick - 1)];
  if (share <= 0 || Math.hypot(to.x - from.x, to.y - from.y) > LONGEST_STEP) return from;
  const mix = (first: number, second: number) => first + (second - first) * share;
  return { ...to, x: mix(from.x, to.x), y: mix(from.y, to.y), height: mix(from.height, to.height) };
}
