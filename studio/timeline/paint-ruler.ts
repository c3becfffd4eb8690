import type { Size } from "../math/geometry";
import type { Viewing } from "../session/viewing";
import { number } from "../ui/format";
import { theme } from "../ui/theme";
import type { TickWindow } from "./window";

const LABEL_PIXELS = 120;
const STRIP = 4;

/** Ticks with their times, above a strip that shows what is checked and what diverged. */
export function paintRuler(
  context: CanvasRenderingContext2D,
  size: Size,
  window: TickWindow,
  viewing: Viewing,
): void {
  const { text, muted, line, good, font } = theme.value;
  const { playhead, clock, stretches } = viewing;

  context.font = `10.5px ${font}`;
  context.textBaseline = "middle";
  const longest = `${number(playhead.last)} ${clock.label(playhead.last)}`;
  const pixels = Math.max(LABEL_PIXELS, context.measureText(longest).width + 20);
  for (const tick of window.roundTicks(pixels, viewing.outline.rate)) {
    const x = Math.round(window.xOf(tick));
    context.fillStyle = line;
    context.fillRect(x, 3, 1, size.height);
    const [label, time] = [number(tick), clock.label(tick)];
    const timeAt = x + 10 + context.measureText(label).width;
    if (timeAt + context.measureText(time).width > size.width) continue;
    context.fillStyle = text;
    context.fillText(label, x + 5, 10);
    context.fillStyle = muted;
    context.fillText(time, timeAt, 10);
  }

  const strip = (from: number, to: number, color: string) => {
    const [left, width] = window.pixelsOf(from, to);
    context.fillStyle = color;
    context.fillRect(left, size.height - STRIP, width, STRIP);
  };
  strip(playhead.first, playhead.last, line);
  for (const { first, last, status } of stretches.value) {
    if (status === "matches" && last > playhead.first) strip(first, last, good);
  }
  // These come last, so that a single tick among millions still shows.
  for (const { first, last } of viewing.differing.value)
    strip(first, last, colorOfDiffering(viewing));
}

/** Shades the stretches that differ, behind whatever is painted next. */
export function shadeDiffering(
  context: CanvasRenderingContext2D,
  size: Size,
  window: TickWindow,
  viewing: Viewing,
): void {
  context.fillStyle = colorOfDiffering(viewing);
  context.globalAlpha = 0.08;
  for (const { first, last } of viewing.differing.value) {
    const [left, width] = window.pixelsOf(first, last);
    context.fillRect(left, 0, width, size.height);
  }
  context.globalAlpha = 1;
}

function colorOfDiffering(viewing: Viewing): string {
  return viewing.differTone.value === "accent" ? theme.value.accent : theme.value.bad;
}
