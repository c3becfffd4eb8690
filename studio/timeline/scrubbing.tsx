// What the lanes and the plots share: pointing at ticks, and the marks that follow the pointer.
import { type Signal, useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { clamp, type Point } from "../math/geometry";
import type { Viewing } from "../session/viewing";
import type { Watch } from "../session/watch";
import { number, shorten } from "../ui/format";
import { useGestures } from "../ui/gestures";
import { INSET, type TickWindow } from "./window";

export interface TimelineProps {
  viewing: Viewing;
  window: TickWindow;
}

/** What is under the pointer. A click on it goes to `tick`, if it has one. */
export interface Pointed {
  text: string;
  tick?: number;
}

type Tip = Signal<(Point & Pointed) | null>;

export function useScrubbing(
  canvas: RefObject<HTMLCanvasElement | null>,
  { viewing: { playhead }, window }: TimelineProps,
  pointedAt: (at: Point) => Pointed | undefined,
): Tip {
  const tip: Tip = useSignal(null);
  const goTo = (at: Point) => playhead.seek(pointedAt(at)?.tick ?? window.tickAt(at.x));
  useGestures(canvas, {
    press: goTo,
    tap: goTo,
    drag: ({ x }) => playhead.seek(window.tickAt(clamp(x, INSET, window.width - INSET))),
    pan: (by) => window.pan(by.x),
    zoom: ({ x }, factor) => window.zoom(factor, window.tickAt(x)),
    hover: (at) => {
      const [pointed, corner] = [at && pointedAt(at), canvas.current?.getBoundingClientRect()];
      tip.value =
        at && pointed && corner
          ? { x: corner.left + at.x, y: corner.top + at.y, text: pointed.text }
          : null;
    },
  });
  return tip;
}

export function watchedAt({ curve }: Watch, window: TickWindow, x: number): Pointed | undefined {
  const tick = Math.round(window.tickAt(x));
  const text = curve.textAt(tick);
  return text === null ? undefined : { text: `Tick ${number(tick)} · ${text}` };
}

export function PlayheadLine({ viewing, window }: TimelineProps) {
  const { from, length } = window.range.value;
  const share = (viewing.playhead.tick.value - from) / length;
  return (
    <div
      class="playhead-line"
      style={{ left: `calc(${INSET}px + (100% - ${2 * INSET}px) * ${share})` }}
    />
  );
}

export function Tooltip({ tip }: { tip: Tip }) {
  if (!tip.value) return null;
  const { x, y, text } = tip.value;
  const side = x < innerWidth / 2 ? { left: `${x}px` } : { right: `${innerWidth - x}px` };
  return (
    <div class="tooltip" role="tooltip" style={{ ...side, bottom: `${innerHeight - y + 12}px` }}>
      {shorten(text, 240)}
    </div>
  );
}
