import { signal } from "@preact/signals";
import type { AskCurve } from "../python/messages";
import { Curve } from "./curve";

/** `label` is the expression as it was typed, or the path of a pinned field. */
export type WatchRequest = Omit<AskCurve, "kind"> & { label: string };

/** One expression or pinned field, and its values over the run. */
export class Watch {
  readonly curve = new Curve();
  readonly isDone = signal(false);
  /** Why it has ended early, and why some ticks have no value. */
  readonly problem = signal<string | null>(null);
  readonly gap = signal<string | null>(null);
  /** Which ticks it covers, unless that is a whole run. */
  readonly partial = signal<string | null>(null);
  readonly differsAt = signal<number | null>(null);
  readonly isBlank = signal(false);
  readonly isEndless = signal(false);

  constructor(
    readonly request: WatchRequest,
    readonly color: string,
  ) {}
}
