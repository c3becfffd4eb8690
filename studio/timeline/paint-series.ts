import { COLORS } from "../model/cast";
import type { Watch } from "../model/watches";
import type { Size } from "../ui/canvas";
import { number } from "../ui/format";
import { theme } from "../ui/theme";
import type { TickWindow } from "./window";

const AXIS_HEIGHT = 18;
const MARGIN = 3;
const GRID_PIXELS = { across: 110, down: 44 };
const ROUNDED = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

/** Paints a watch: numbers as a stepped line, and other values as bars. */
export class SeriesPainter {
  private readonly rows: { first: number; last: number };
  private low = Infinity;
  private high = -Infinity;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly window: TickWindow,
    private readonly watch: Watch,
  ) {
    const { series } = watch;
    const to = Math.min(series.reached.value, window.tickAt(window.width));
    this.rows = { first: Math.max(0, series.rowAt(window.tickAt(0))), last: series.rowAt(to) };
    for (let row = this.rows.first; row <= this.rows.last; row++) {
      if (!this.isNumber(row)) continue;
      this.low = Math.min(this.low, series.number(row));
      this.high = Math.max(this.high, series.number(row));
    }
    context.font = `500 10px ${theme.value.font}`;
    context.textBaseline = "middle";
    context.textAlign = "left";
  }

  paintLane(height: number): void {
    const [top, bottom] = [MARGIN, height - MARGIN];
    this.paintBars(top, bottom);
    this.paintLine(top + 1, bottom - 1);
    if (this.low <= this.high) this.writeLevel(this.high, top + 5);
    if (this.low < this.high) this.writeLevel(this.low, bottom - 5);
  }

  paintPlot({ width, height }: Size): void {
    const { context, window } = this;
    const [top, bottom] = [AXIS_HEIGHT / 2, height - AXIS_HEIGHT];
    for (const tick of window.roundTicks(GRID_PIXELS.across)) {
      const x = Math.round(window.xOf(tick));
      context.fillStyle = theme.value.line;
      context.fillRect(x, 0, 1, height);
      context.fillStyle = theme.value.muted;
      context.fillText(number(tick), x + 4, height - AXIS_HEIGHT / 2 + 2);
    }
    const levels = this.roundLevels((bottom - top) / GRID_PIXELS.down);
    context.fillStyle = theme.value.line;
    for (const level of levels)
      context.fillRect(0, Math.round(this.yOf(level, top, bottom)), width, 1);
    this.paintBars(top, bottom);
    this.paintLine(top, bottom);
    for (const level of levels) this.writeLevel(level, this.yOf(level, top, bottom));
  }

  private isNumber(row: number): boolean {
    const { series } = this.watch;
    return series.textNumber(row) < 0 && !Number.isNaN(series.number(row));
  }

  private yOf(value: number, top: number, bottom: number): number {
    // Halves, because the distance between two doubles may be no double.
    const range = this.high / 2 - this.low / 2;
    return bottom - (bottom - top) * (range > 0 ? (value / 2 - this.low / 2) / range : 0.5);
  }

  private roundLevels(most: number): number[] {
    if (this.low >= this.high) return this.low === this.high ? [this.low] : [];
    const least = (this.high - this.low) / Math.max(2, most);
    const decade = 10 ** Math.floor(Math.log10(least));
    const step = ([1, 2, 5].find((each) => each * decade >= least) ?? 10) * decade;
    const first = Math.ceil(this.low / step);
    const levels = Array.from({ length: most + 2 }, (_, index) => (first + index) * step);
    return levels.filter((level) => level <= this.high);
  }

  private writeLevel(level: number, y: number): void {
    const { context } = this;
    const isExtreme = level !== 0 && Math.abs(Math.log10(Math.abs(level))) > 9;
    const text = isExtreme ? level.toPrecision(3) : ROUNDED.format(level + 0);
    context.strokeStyle = theme.value.surface;
    context.lineWidth = 3;
    context.strokeText(text, 3, y);
    context.fillStyle = theme.value.muted;
    context.fillText(text, 3, y);
  }

  /** Rows that fall on one pixel become one upright stroke, so that no spike is lost. */
  private paintLine(top: number, bottom: number): void {
    const { context, window } = this;
    const { series, color } = this.watch;
    context.beginPath();
    let isJoined = false;
    for (let row = this.rows.first; row <= this.rows.last; row++) {
      if (!this.isNumber(row)) {
        isJoined = false;
        continue;
      }
      const left = Math.max(-2, window.xOf(series.firstTick(row)));
      const nextPixel = window.tickAt(left + 1);
      let [least, most] = [series.number(row), series.number(row)];
      if (!isJoined) context.moveTo(left, this.yOf(least, top, bottom));
      while (
        row < this.rows.last &&
        series.firstTick(row + 1) < nextPixel &&
        this.isNumber(row + 1)
      ) {
        row++;
        least = Math.min(least, series.number(row));
        most = Math.max(most, series.number(row));
      }
      const y = this.yOf(series.number(row), top, bottom);
      const [start, width] = window.pixelsOf(series.firstTick(row), series.lastTick(row));
      context.lineTo(left, this.yOf(least, top, bottom));
      context.lineTo(left, this.yOf(most, top, bottom));
      context.lineTo(left, y);
      context.lineTo(start + width, y);
      isJoined = true;
    }
    context.strokeStyle = color;
    context.lineWidth = 1.5;
    context.lineJoin = "round";
    context.stroke();
  }

  private paintBars(top: number, bottom: number): void {
    const { context, window } = this;
    const { series, color } = this.watch;
    let painted = -Infinity;
    for (let row = this.rows.first; row <= this.rows.last; row++) {
      const isFalse = series.number(row) === 0;
      if (series.textNumber(row) < 0 || isFalse || series.lastTick(row) < painted) continue;
      const [left, width] = window.pixelsOf(series.firstTick(row), series.lastTick(row));
      const isTrue = series.number(row) === 1;
      context.fillStyle = isTrue
        ? color
        : (COLORS[series.textNumber(row) % COLORS.length] as string);
      context.globalAlpha = isTrue ? 0.7 : 0.42;
      context.fillRect(left, top, width - (width > 3 && !isTrue ? 1 : 0), bottom - top);
      context.globalAlpha = 1;
      const text = series.text(row) as string;
      context.fillStyle = theme.value.text;
      if (!isTrue && width > 20 && context.measureText(text).width + 8 < width) {
        context.fillText(text, left + 4, (top + bottom) / 2 + 0.5);
      }
      painted = window.tickAt(left + width) - 1;
    }
  }
}
