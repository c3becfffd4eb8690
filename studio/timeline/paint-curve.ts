import type { Size } from "../math/geometry";
import type { Watch } from "../session/watch";
import { number } from "../ui/format";
import { strokeWith } from "../ui/painting";
import { theme } from "../ui/theme";
import { BarPainter } from "./paint-bars";
import { Scale } from "./scale";
import type { TickWindow } from "./window";

const AXIS_HEIGHT = 18;
const MARGIN = 3;
const GRID_PIXELS = { across: 110, down: 36 };
const WORKING = "Replaying…";

/** The painter of a watch: numbers as a stepped line, and other values as bars. */
export class CurvePainter {
  private readonly rows;
  private readonly scale;

  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly window: TickWindow,
    private readonly watch: Watch,
  ) {
    this.rows = watch.curve.rowsIn(window.tickAt(0), window.tickAt(window.width));
    this.scale = new Scale(watch.curve, window);
    context.font = `500 10px ${theme.value.font}`;
    context.textBaseline = "middle";
    context.textAlign = "left";
  }

  paintLane(height: number): void {
    const { context } = this;
    context.save();
    context.beginPath();
    context.rect(0, 0, this.window.width, height);
    context.clip(); // the ticks in the insets may be off the scale
    this.paintValues(MARGIN + 1, height - MARGIN - 1);
    context.restore();
  }

  paintPlot({ width, height }: Size): void {
    const { context, window } = this;
    for (const tick of window.roundTicks(GRID_PIXELS.across)) {
      const [x, label] = [Math.round(window.xOf(tick)), number(tick)];
      const length = context.measureText(label).width;
      context.fillStyle = theme.value.line;
      context.fillRect(x, 0, 1, height);
      context.fillStyle = theme.value.muted;
      const left = x + 4 + length > width ? x - 4 - length : x + 4;
      context.fillText(label, left, height - AXIS_HEIGHT / 2 + 2);
    }
    context.fillStyle = theme.value.line;
    for (const { y } of this.levelsIn(height)) context.fillRect(0, Math.round(y), width, 1);
    this.paintValues(AXIS_HEIGHT / 2, height - AXIS_HEIGHT);
  }

  /** The levels of a plot, on a canvas of the same height beside it. */
  paintAxis({ width, height }: Size): void {
    const { context, scale } = this;
    context.fillStyle = theme.value.muted;
    context.textAlign = "right";
    for (const { level, y } of this.levelsIn(height)) {
      context.fillText(scale.label(level), width - 4, y + 1, width - 6);
    }
  }

  private levelsIn(height: number) {
    const [top, bottom] = [AXIS_HEIGHT / 2, height - AXIS_HEIGHT];
    const levels = this.scale.roundLevels((bottom - top) / GRID_PIXELS.down);
    return levels.map((level) => ({ level, y: this.scale.yOf(level, top, bottom) }));
  }

  private paintValues(top: number, bottom: number): void {
    const { context, window, watch } = this;
    new BarPainter(context, window, watch, top, bottom - top).paint(this.rows);
    this.paintLine(top, bottom);
    if (watch.isDone.value) return;
    const reached = Math.max(window.tickAt(0), window.first, watch.curve.reached.value);
    const left = window.xOf(reached) + 8;
    if (left + context.measureText(WORKING).width > window.width) return;
    context.fillStyle = theme.value.muted;
    context.fillText(WORKING, left, (top + bottom) / 2 + 0.5);
  }

  /** Rows that fall on one pixel become one upright stroke, so that no spike is lost. */
  private paintLine(top: number, bottom: number): void {
    const { context, window, scale } = this;
    const { curve, color } = this.watch;
    context.beginPath();
    let isJoined = false;
    for (let row = this.rows.first; row <= this.rows.last; row++) {
      if (!curve.isNumber(row)) {
        isJoined = false;
        continue;
      }
      const left = Math.max(-2, window.xOf(curve.firstTick(row)));
      const nextPixel = window.tickAt(left + 1);
      let [least, most] = [curve.number(row), curve.number(row)];
      if (!isJoined) context.moveTo(left, scale.yOf(least, top, bottom));
      while (
        row < this.rows.last &&
        curve.firstTick(row + 1) < nextPixel &&
        curve.isNumber(row + 1)
      ) {
        row++;
        least = Math.min(least, curve.number(row));
        most = Math.max(most, curve.number(row));
      }
      const y = scale.yOf(curve.number(row), top, bottom);
      const [start, width] = window.pixelsOf(curve.firstTick(row), curve.lastTick(row));
      context.lineTo(left, scale.yOf(least, top, bottom));
      context.lineTo(left, scale.yOf(most, top, bottom));
      context.lineTo(left, y);
      context.lineTo(start + width, y);
      isJoined = true;
    }
    context.lineJoin = "round";
    strokeWith(context, color, 1.5);
  }
}
