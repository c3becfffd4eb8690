import { COLORS } from "../film/colors";
import type { Span } from "../session/curve";
import type { Watch } from "../session/watch";
import { counted } from "../ui/format";
import { strokeWith } from "../ui/painting";
import { theme } from "../ui/theme";
import type { TickWindow } from "./window";

const THIN_PIXELS = 3;
const LEAST_BLUR_PIXELS = 12;
const HATCH_PIXELS = 6;
const TEXT_HEIGHT = 11;

export function colorOfText(textNumber: number): string {
  return COLORS[textNumber % COLORS.length] as string;
}

/** The painter of a watch's values that are not numbers, as bars between two heights. */
export class BarPainter {
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly window: TickWindow,
    private readonly watch: Watch,
    private readonly top: number,
    private readonly height: number,
  ) {}

  paint(rows: Span): void {
    const { curve } = this.watch;
    const thinTicks = THIN_PIXELS * this.window.ticksPerPixel;
    const isBar = (row: number) => curve.textNumber(row) >= 0 && !curve.isNumber(row);
    const isThin = (row: number) =>
      isBar(row) && curve.lastTick(row) + 1 - curve.firstTick(row) < thinTicks;
    let painted = -Infinity;
    for (let row = rows.first; row <= rows.last; row++) {
      if (!isBar(row)) continue;
      const first = row;
      while (row < rows.last && isThin(row) && isThin(row + 1)) row++;
      const [left, width] = this.window.pixelsOf(curve.firstTick(first), curve.lastTick(row));
      if (row > first && width >= LEAST_BLUR_PIXELS) {
        this.paintBlur(left, width, row - first);
        continue;
      }
      for (let each = first; each <= row; each++) {
        if (curve.number(each) !== 0 && curve.lastTick(each) >= painted)
          painted = this.paintBar(each);
      }
    }
  }

  /** Gives the last tick that the bar covers, which may be more than its own. */
  private paintBar(row: number): number {
    const { context, window, top, height } = this;
    const { curve, color } = this.watch;
    const [left, width] = window.pixelsOf(curve.firstTick(row), curve.lastTick(row));
    const isTrue = curve.isTruth(row);
    context.fillStyle = isTrue ? color : colorOfText(curve.textNumber(row));
    context.globalAlpha = isTrue ? 0.7 : 0.42;
    context.fillRect(left, top, width - (width > 3 && !isTrue ? 1 : 0), height);
    context.globalAlpha = 1;
    if (!isTrue && width > TEXT_HEIGHT) this.write(curve.text(row) as string, left, width);
    return window.tickAt(left + width) - 1;
  }

  /** Bars too thin to tell apart would look like one value, so they are hatched and counted. */
  private paintBlur(left: number, width: number, changes: number): void {
    const { context, top, height } = this;
    context.save();
    context.beginPath();
    context.rect(left, top, width, height);
    context.clip();
    context.beginPath();
    for (let x = left - height; x < left + width; x += HATCH_PIXELS) {
      context.moveTo(x, top + height);
      context.lineTo(x + height, top);
    }
    context.globalAlpha = 0.55;
    strokeWith(context, this.watch.color, 1.5);
    context.restore();

    const count = counted(changes, "change");
    const fits = (text: string) => context.measureText(text).width + 16 < width;
    const text = [`${count}; zoom in to see them`, count].find(fits);
    if (!text) return;
    context.fillStyle = theme.value.surface;
    context.fillRect(left + 4, top + height / 2 - 7, context.measureText(text).width + 8, 14);
    this.write(text, left + 4, width - 4);
  }

  /** Along the bar, or else upright. */
  private write(text: string, left: number, width: number): void {
    const { context, top, height } = this;
    const length = context.measureText(text).width;
    context.fillStyle = theme.value.text;
    if (length + 8 < width) {
      context.fillText(text, left + 4, top + height / 2 + 0.5);
    } else if (length + 6 < height) {
      context.save();
      context.translate(left + width / 2, top + (height + length) / 2);
      context.rotate(-Math.PI / 2);
      context.fillText(text, 0, 0);
      context.restore();
    }
  }
}
