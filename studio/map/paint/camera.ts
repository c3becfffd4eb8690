import { clamp, type Point, type Size } from "../../math/geometry";

/** A view of the world: the point in its middle, and the pixels to one unit. */
export interface Camera extends Point {
  scale: number;
}

export function toScreen(camera: Camera, size: Size, x: number, y: number): Point {
  return {
    x: (x - camera.x) * camera.scale + size.width / 2,
    y: (y - camera.y) * camera.scale + size.height / 2,
  };
}

export function toWorld(camera: Camera, size: Size, at: Point): Point {
  return {
    x: (at.x - size.width / 2) / camera.scale + camera.x,
    y: (at.y - size.height / 2) / camera.scale + camera.y,
  };
}

/** On one axis, the middle nearest to `wanted` of a view that sees `reach` to either side. */
export function middleWithin(wanted: number, from: number, to: number, reach: number): number {
  const [low, high] = [Math.min(from, wanted), Math.max(to, wanted)];
  const half = Math.min(reach, (high - low) / 2);
  return clamp(wanted, low + half, high - half);
}

/** The camera once the picture has been dragged by some pixels. */
export function panned({ x, y, scale }: Camera, by: Point): Camera {
  return { x: x - by.x / scale, y: y - by.y / scale, scale };
}

/** The camera at another scale. What is at a point of the screen, or else its middle, stays there. */
export function zoomed(camera: Camera, size: Size, scale: number, at?: Point): Camera {
  const fixed = at ? toWorld(camera, size, at) : camera;
  const kept = camera.scale / scale;
  return {
    x: fixed.x + (camera.x - fixed.x) * kept,
    y: fixed.y + (camera.y - fixed.y) * kept,
    scale,
  };
}
