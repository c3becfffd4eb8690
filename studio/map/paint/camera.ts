import { clamp } from "../../math/search";
import type { Size } from "../../ui/canvas";
import type { Point } from "../../ui/gestures";

/** The point of the world in the middle of the map, and the pixels to one of its units. */
export interface Lens extends Point {
  scale: number;
}

export function toScreen(lens: Lens, size: Size, x: number, y: number): Point {
  return {
    x: (x - lens.x) * lens.scale + size.width / 2,
    y: (y - lens.y) * lens.scale + size.height / 2,
  };
}

export function toWorld(lens: Lens, size: Size, at: Point): Point {
  return {
    x: (at.x - size.width / 2) / lens.scale + lens.x,
    y: (at.y - size.height / 2) / lens.scale + lens.y,
  };
}

/** On one axis, the middle nearest to `wanted` of a view that sees `reach` to either side. */
export function middleWithin(wanted: number, from: number, to: number, reach: number): number {
  const [low, high] = [Math.min(from, wanted), Math.max(to, wanted)];
  const half = Math.min(reach, (high - low) / 2);
  return clamp(wanted, low + half, high - half);
}

/** The lens once the picture has been dragged by some pixels. */
export function panned({ x, y, scale }: Lens, by: Point): Lens {
  return { x: x - by.x / scale, y: y - by.y / scale, scale };
}

/** The lens at another scale. What is at a point of the screen, or else its middle, stays there. */
export function zoomed(lens: Lens, size: Size, scale: number, at?: Point): Lens {
  const fixed = at ? toWorld(lens, size, at) : lens;
  const kept = lens.scale / scale;
  return { x: fixed.x + (lens.x - fixed.x) * kept, y: fixed.y + (lens.y - fixed.y) * kept, scale };
}
