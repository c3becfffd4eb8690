import type { Figure, Keyframe } from "./chunk";

/** One move, which ended on `tick`. */
export interface Step {
  tick: number;
  from: Figure;
  to: Figure;
}

/** The moves within one place. An absence, another place or a leap breaks the trail. */
export function trailOf(keyframes: Keyframe[], place: string, leap: number): Step[] {
  const steps: Step[] = [];
  let from: Figure | null = null;
  for (const { tick, figure } of keyframes) {
    const to = figure?.look.place === place ? figure : null;
    if (from && to) {
      const length = Math.hypot(to.x - from.x, to.y - from.y);
      if (length > 0 && length <= leap) steps.push({ tick, from, to });
    }
    from = to;
  }
  return steps;
}
