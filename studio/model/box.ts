import type { Chunk } from "../python/messages";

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

export function columnsOf(rows: number[][]): number {
  return rows.reduce((most, row) => Math.max(most, row.length), 0);
}

export function boxOfStrokes(strokes: Stroke[]): Box {
  const box = emptyBox();
  for (const stroke of strokes) {
    if (stroke.kind === "tiles") {
      const { x, y, width, height, rows } = stroke;
      include(box, x, y, width, height);
      include(
        box,
        x + (columnsOf(rows) - 1) * width,
        y + (rows.length - 1) * height,
        width,
        height,
      );
    } else if (stroke.kind === "wall") {
      include(box, stroke.x1, stroke.y1);
      include(box, stroke.x2, stroke.y2);
    } else if (stroke.kind === "text") {
      include(box, stroke.x, stroke.y, stroke.size * stroke.text.length * 0.55, stroke.size);
    } else {
      include(box, stroke.left, stroke.top);
      include(box, stroke.left + stroke.width, stroke.top + stroke.height);
    }
  }
  return box;
}
