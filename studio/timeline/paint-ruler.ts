import type { Viewing } from "../model/viewing";
import type { Size } from "../ui/canvas";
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
  const { text, muted, line, good, bad, font } = theme.value;
  const { playhead, clock, checkedUpTo, divergedAt } = viewing;
  const least = Math.max(1, LABEL_PIXELS * window.ticksPerPixel);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 3, 5].find((each) => each * decade >= least) ?? 10) * decade;

  context.font = `10.5px ${font}`;
  context.textBaseline = "middle";
  const first = Math.max(playhead.first, window.tickAt(0));
  for (let tick = Math.ceil(first / step) * step; tick <= playhead.last; tick += step) {
    const x = Math.round(window.xOf(tick));
    if (x > size.width) break;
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
    const [left, right] = [Math.max(0, window.xOf(from)), Math.min(size.width, window.xOf(to))];
    context.fillStyle = color;
    if (right >= left)
      context.fillRect(left, size.height - STRIP, Math.max(2, right - left), STRIP);
  };
  strip(playhead.first, playhead.last, line);
  if (checkedUpTo.value > playhead.first) strip(playhead.first, checkedUpTo.value, good);
  if (divergedAt.value !== null)
    strip(Math.min(divergedAt.value, playhead.last), playhead.last, bad);
}
