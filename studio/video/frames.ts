import { effect } from "@preact/signals";
import type { Viewing } from "../session/viewing";
import { number } from "../ui/format";
import type { Context2D } from "../ui/painting";
import { OTHER_RUN } from "../ui/verdicts";

/** The pictures of a view, tick by tick. Each waits until all that it shows is there. */
export interface Frames {
  /** Paints the tick, on a canvas that keeps the size of the first. Its sides are even. */
  paint(tick: number, stop: AbortSignal): Promise<OffscreenCanvas>;
  /** The best picture there is of one tick, at its own size. */
  still(tick: number, stop: AbortSignal): Promise<OffscreenCanvas>;
  close(): void;
}

/** What `read` gives as soon as that is not null. It is read again when its signals change. */
export async function until<T>(read: () => T | null, stop: AbortSignal): Promise<T> {
  stop.throwIfAborted();
  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const abort = () => reject(stop.reason);
  stop.addEventListener("abort", abort);
  const unsubscribe = effect(() => {
    try {
      const value = read();
      if (value !== null) resolve(value);
    } catch (error) {
      reject(error);
    }
  });
  try {
    return await promise;
  } finally {
    unsubscribe();
    stop.removeEventListener("abort", abort);
  }
}

/** Lets the page answer to clicks. Unlike a timer, it is not slowed down in a hidden tab. */
export function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

export function outOfReach(tick: number): Error {
  return new Error(`The replay has no picture for tick ${number(tick)}; choose earlier ticks.`);
}

/** A file has no verdict beside it, so a picture that may not be the recorded one has to say so. */
export function doubtAt(viewing: Viewing, tick: number): string | null {
  const stretch = viewing.stretchAt(tick);
  if (!stretch) return "Not checked against the recording";
  if (stretch.status === "matches" && viewing.isOfOtherRun(tick)) return OTHER_RUN;
  if (stretch.status === "matches" || stretch.reason === "picture") return null;
  if (stretch.reason === "rounding") return "Last digits may differ from the recording";
  const since = viewing.divergedAt.value ?? stretch.first;
  return `Today's code, which diverged at tick ${number(since)}`;
}

export function paintCaption(canvas: OffscreenCanvas, text: string | null): void {
  if (text === null) return;
  const context = canvas.getContext("2d") as Context2D;
  const size = Math.max(11, Math.round(canvas.width / 56));
  context.save();
  context.resetTransform();
  context.font = `600 ${size}px system-ui, sans-serif`;
  const width = Math.min(context.measureText(text).width, canvas.width - size);
  context.fillStyle = "#8a1c1c";
  context.fillRect(0, canvas.height - 2 * size, width + size, 2 * size);
  Object.assign(context, { fillStyle: "#fff", textAlign: "left", textBaseline: "middle" });
  context.fillText(text, size / 2, canvas.height - size, width);
  context.restore();
}

export function even(length: number): number {
  return 2 * Math.ceil(length / 2);
}
