import { clamp, roundStep } from "../math/geometry";
import type { Curve } from "../session/curve";
import type { TickWindow } from "./window";

/** The range of a watch's numbers among the ticks in sight. Without any, `low` is above `high`. */
export class Scale {
  readonly low: number = Infinity;
  readonly high: number = -Infinity;

  constructor(curve: Curve, window: TickWindow) {
    const { from, length } = window.range.value;
    const { first, last } = curve.rowsIn(from, from + length);
    for (let row = first; row <= last; row++) {
      if (!curve.isNumber(row)) continue;
      this.low = Math.min(this.low, curve.number(row));
      this.high = Math.max(this.high, curve.number(row));
    }
  }

  /** The highest and the lowest, as far as there are two. */
  get ends(): number[] {
    return this.low > this.high ? [] : [...new Set([this.high, this.low])];
  }

  yOf(value: number, top: number, bottom: number): number {
    const share = this.halfRange > 0 ? (value / 2 - this.low / 2) / this.halfRange : 0.5;
    return bottom - (bottom - top) * share;
  }

  roundLevels(most: number): number[] {
    if (this.low >= this.high) return this.ends;
    const step = roundStep((this.halfRange / Math.max(2, most)) * 2);
    const first = Math.ceil(this.low / step);
    const levels = Array.from({ length: most + 2 }, (_, index) => (first + index) * step);
    const within = levels.filter((level) => level <= this.high);
    return within.length > 1 ? within : this.ends;
  }

  /** With as few digits as tell the levels apart. */
  label(level: number): string {
    const size = Math.abs(level);
    const needed = this.halfRange > 0 ? Math.ceil(Math.log10(size / this.halfRange)) + 1 : 0;
    const isExtreme = size !== 0 && (size < 1e-3 || size >= 1e15);
    const text = (level + 0).toLocaleString("en", {
      notation: isExtreme ? "scientific" : size >= 1e4 ? "compact" : "standard",
      maximumSignificantDigits: clamp(Math.max(needed, size >= 1e3 && size < 1e4 ? 4 : 0), 3, 17),
    });
    return text.replace("E", "e").replace("K", "k");
  }

  /** Half, because the distance between two doubles may be no double. */
  private get halfRange(): number {
    return this.high / 2 - this.low / 2;
  }
}
