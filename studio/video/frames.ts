import { number } from "../ui/format";

/** The pictures of a view, tick by tick. Each waits until all that it shows is there. */
export interface Frames {
  /** Paints the tick, on a canvas that keeps the size of the first. Its sides are even. */
  paint(tick: number, stop: AbortSignal): Promise<OffscreenCanvas>;
  /** The best picture there is of one tick, at its own size. */
  still(tick: number, stop: AbortSignal): Promise<OffscreenCanvas>;
  close(): void;
}

export function outOfReach(tick: number): Error {
  return new Error(`The replay has no picture for tick ${number(tick)}; choose earlier ticks.`);
}

export function even(length: number): number {
  return 2 * Math.ceil(length / 2);
}
