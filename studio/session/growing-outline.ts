import { signal } from "@preact/signals";
import type { Outline, OutlineGrowth } from "../python/messages";

// Each announcement rebuilds the lanes and lists, so the pause between two grows with their length.
const REST_MS = 250;
const REST_MS_AN_ITEM = 0.05;

/** An outline that takes in the growth of its reel. Reading `current` subscribes to that. */
export class GrowingOutline {
  readonly current;
  private waiting: OutlineGrowth[] = [];
  private timer: ReturnType<typeof setTimeout> | null = null;

  constructor(outline: Outline) {
    this.current = signal(outline);
  }

  add(growth: OutlineGrowth): void {
    this.waiting.push(growth);
    if (this.timer === null) this.announce();
  }

  announce(): void {
    this.close();
    if (this.waiting.length === 0) return;
    const outline = this.waiting.splice(0).reduce(joined, copyOf(this.current.peek()));
    const lists = [outline.inputs, outline.notes, outline.checkpoints, outline.calls.entries];
    const items = lists.reduce((sum, { length }) => sum + length, 0);
    this.timer = setTimeout(() => this.announce(), REST_MS + REST_MS_AN_ITEM * items);
    this.current.value = outline;
  }

  close(): void {
    if (this.timer !== null) clearTimeout(this.timer);
    this.timer = null;
  }
}

/** With a new list of notes, since those who show it tell a change by its identity. */
function copyOf(outline: Outline): Outline {
  return { ...outline, notes: [...outline.notes] };
}

/** The long lists of `before` are extended in place. */
function joined(before: Outline, { outline, kept }: OutlineGrowth): Outline {
  function join<T extends object>(older: T, newer: T): T {
    const whole = { ...newer };
    for (const name of Object.keys(newer).filter((each) => each in kept) as (keyof T & string)[]) {
      const list = older[name] as unknown[];
      list.length = kept[name] as number;
      for (const item of newer[name] as unknown[]) list.push(item);
      whole[name] = older[name];
    }
    return whole;
  }
  return {
    ...join(before, outline),
    calls: join(before.calls, outline.calls),
    controls: before.controls && outline.controls && join(before.controls, outline.controls),
  };
}
