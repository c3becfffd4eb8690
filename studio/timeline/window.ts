import { signal } from "@preact/signals";
import { clamp } from "../model/search";

const FEWEST_TICKS = 10;
/** Room at both ends, so that markers on the first and the last tick show whole. */
export const INSET = 12;

/** The stretch of ticks that the lanes show, across `width` pixels. */
export class TickWindow {
  readonly range;
  width = 1;

  constructor(
    private readonly first: number,
    readonly last: number,
  ) {
    this.range = signal({ from: first, length: this.whole });
  }

  get ticksPerPixel(): number {
    return this.range.value.length / Math.max(1, this.width - 2 * INSET);
  }

  get isZoomed(): boolean {
    return this.range.value.length < this.whole;
  }

  xOf(tick: number): number {
    return INSET + (tick - this.range.value.from) / this.ticksPerPixel;
  }

  tickAt(x: number): number {
    return this.range.value.from + (x - INSET) * this.ticksPerPixel;
  }

  zoom(factor: number, around: number): void {
    const { from, length } = this.range.value;
    const shown = clamp(length / factor, Math.min(FEWEST_TICKS, this.whole), this.whole);
    this.show(around - ((around - from) * shown) / length, shown);
  }

  pan(pixels: number): void {
    const { from, length } = this.range.value;
    this.show(from - pixels * this.ticksPerPixel, length);
  }

  fit(): void {
    this.show(this.first, this.whole);
  }

  /** Turns the page if a tick is out of sight. */
  reveal(tick: number): void {
    const { from, length } = this.range.peek();
    if (tick > from + length) this.show(tick - length * 0.1, length);
    if (tick < from) this.show(tick - length * 0.9, length);
  }

  private get whole(): number {
    return Math.max(1, this.last - this.first);
  }

  private show(from: number, length: number): void {
    this.range.value = { from: clamp(from, this.first, this.first + this.whole - length), length };
  }
}
