import { batch, signal } from "@preact/signals";
import type { Clock } from "../film/clock";
import { clamp } from "../math/geometry";

export const SPEEDS = [0.5, 1, 2, 4, 16];
// A hidden tab gets no frames, and should not leap ahead when it is shown again.
const LONGEST_FRAME_SECONDS = 0.25;

/** The tick that is shown, and its movement while playing. */
export class Playhead {
  readonly tick;
  /** How far playing has got from this tick towards the next. */
  readonly fraction = signal(0);
  readonly playing = signal(false);
  readonly speed = signal(1);
  private seconds = 0;
  private frame = 0;

  /** Playing holds while `mustWait`, as a video does while it buffers. */
  constructor(
    readonly first: number,
    readonly last: number,
    private readonly clock: Clock,
    private readonly mustWait: () => boolean,
  ) {
    this.tick = signal(first);
  }

  seek(tick: number): void {
    const reached = clamp(Math.round(tick), this.first, this.last);
    this.seconds = this.clock.secondsAt(reached);
    this.fraction.value = 0;
    this.tick.value = reached;
  }

  /** Goes to a tick and stays there. */
  stopAt(tick: number): void {
    this.pause();
    this.seek(tick);
  }

  step(ticks: number): void {
    this.stopAt(this.tick.value + ticks);
  }

  toggle(): void {
    if (this.playing.value) this.pause();
    else this.play();
  }

  pause(): void {
    this.playing.value = false;
    this.fraction.value = 0;
    cancelAnimationFrame(this.frame);
  }

  private pass(seconds: number): void {
    this.seconds += seconds;
    const tick = clamp(this.clock.tickAt(this.seconds), this.tick.value, this.last);
    const [from, to] = [this.clock.secondsAt(tick), this.clock.secondsAt(tick + 1)];
    this.tick.value = tick;
    this.fraction.value = clamp((this.seconds - from) / (to - from) || 0, 0, 0.999);
  }

  private play(): void {
    this.seek(this.tick.value === this.last ? this.first : this.tick.value);
    this.playing.value = true;
    let before = performance.now();
    const advance = (now: number) => {
      const passed = clamp((now - before) / 1000, 0, LONGEST_FRAME_SECONDS);
      before = now;
      if (!this.mustWait()) batch(() => this.pass(passed * this.speed.value));
      if (this.tick.value === this.last) this.pause();
      else this.frame = requestAnimationFrame(advance);
    };
    this.frame = requestAnimationFrame(advance);
  }
}
