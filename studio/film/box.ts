import type { Point } from "../math/geometry";
import type { Chunk, Tiles } from "../python/messages";

export type Stroke = Chunk["layers"][string][number];

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export function emptyBox(): Box {
  return { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
}

/** The `bounds` that a place declares, or null unless they have an area. */
export function boxOfBounds(bounds: number[] | null | undefined): Box | null {
  const [left = 0, top = 0, right = 0, bottom = 0] = bounds ?? [];
  return right > left && bottom > top ? { left, top, right, bottom } : null;
}

export function isEmpty(box: Box): boolean {
  return box.left > box.right;
}

/** Widens `box` to hold a rectangle around a centre. What is not finite is left out. */
export function include(box: Box, x: number, y: number, width = 0, height = 0): void {
  if (!Number.isFinite(x + y + width + height)) return;
  box.left = Math.min(box.left, x - width / 2);
  box.right = Math.max(box.right, x + width / 2);
  box.top = Math.min(box.top, y - height / 2);
  box.bottom = Math.max(box.bottom, y + height / 2);
}

export function includeBox(box: Box, other: Box): void {
  include(box, other.left, other.top);
  include(box, other.right, other.bottom);
}

export function middleOf({ left, top, right, bottom }: Box): Point {
  return { x: (left + right) / 2, y: (top + bottom) / 2 };
}

export function overlaps(first: Box, second: Box): boolean {
  const across = first.left <= second.right && second.left <= first.right;
  return across && first.top <= second.bottom && second.top <= first.bottom;
}

export function boxOfStrokes(strokes: Stroke[]): Box {
  const box = emptyBox();
  for (const stroke of strokes) includeBox(box, boxOfStroke(stroke));
  return box;
}

export function boxOfStroke(stroke: Stroke): Box {
  const box = emptyBox();
  if (stroke.kind === "tiles") {
    const { x, y, width, height, columns, rows } = stroke;
    const [left, top, reach] = [x - width / 2, y - height / 2, reachOf(stroke)];
    include(box, left + reach.left, top + reach.top);
    include(
      box,
      left + (columns - 1) * width + reach.right,
      top + (rows - 1) * height + reach.bottom,
    );
  } else if (stroke.kind === "wall") {
    include(box, stroke.x1, stroke.y1);
    include(box, stroke.x2, stroke.y2);
  } else if (stroke.kind === "text") {
    include(box, stroke.x, stroke.y, stroke.size * stroke.text.length * 0.55, stroke.size);
  } else {
    const angle = stroke.kind === "image" ? stroke.rotation : 0;
    const [cos, sin] = [Math.abs(Math.cos(angle)), Math.abs(Math.sin(angle))];
    const [x, y] = [stroke.left + stroke.width / 2, stroke.top + stroke.height / 2];
    const [width, height] = [Math.abs(stroke.width), Math.abs(stroke.height)];
    include(box, x, y, width * cos + height * sin, width * sin + height * cos);
  }
  return box;
}

const reaches = new WeakMap<Tiles, Box>();

/** All that any one cell may cover, from its top left corner. */
export function reachOf(tiles: Tiles): Box {
  let reach = reaches.get(tiles);
  if (reach) return reach;
  reach = { left: 0, top: 0, right: tiles.width, bottom: tiles.height };
  for (const { box } of tiles.palette) {
    if (!box) continue;
    const [left, top, width, height] = box;
    include(reach, left, top);
    include(reach, left + width, top + height);
  }
  reaches.set(tiles, reach);
  return reach;
}
