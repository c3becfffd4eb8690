import type { Box } from "../film/box";
import { clamp } from "../math/geometry";

// Neighbouring cells may miss each other by a rounding error.
const SLACK = 1e-9;

/** Boxes that cover all of `whole` but the holes, found in bands from the top down. */
export function without(whole: Box, holes: Box[]): Box[] {
  const within = (y: number) => clamp(y, whole.top, whole.bottom);
  const edges = [whole, ...holes].flatMap(({ top, bottom }) => [within(top), within(bottom)]);
  const lines = [...new Set(edges)].sort((a, b) => a - b);
  const coming = holes.toSorted((a, b) => b.top - a.top);
  const boxes: Box[] = [];
  let open: Box[] = [];
  for (const [index, bottom] of lines.slice(1).entries()) {
    const top = lines[index] as number;
    while ((coming.at(-1)?.top ?? Infinity) <= top) open.push(coming.pop() as Box);
    open = open.filter((hole) => hole.bottom > top).sort((a, b) => a.left - b.left);
    if (bottom - top < SLACK) continue;
    let left = whole.left;
    for (const hole of [...open, { left: whole.right, right: whole.right }]) {
      if (hole.left - left > SLACK) boxes.push({ left, top, right: hole.left, bottom });
      left = Math.max(left, hole.right);
    }
  }
  return boxes;
}
