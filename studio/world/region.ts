import type { Box } from "../film/box";
import { clamp } from "../math/geometry";
import type { CameraPose } from "./orbit";

// In distances of the camera from its target. The fog is thick before a region ends.
const SIDE = 6;
export const FOG = { near: 1.7, far: 2.6 };
const STEPS_A_SIDE = 8;

/** The part of a place that is built. It moves in steps, so that it is rarely built again. */
export interface Region extends Box {
  isWhole: boolean;
}

export function regionOf(bounds: Box, { target, distance }: CameraPose): Region {
  const side = 2 ** Math.ceil(Math.log2(SIDE * distance));
  const [left, right] = stretchAround(target.x, side, bounds.left, bounds.right);
  const [top, bottom] = stretchAround(target.z, side, bounds.top, bounds.bottom);
  const isWhole = Math.max(bounds.right - bounds.left, bounds.bottom - bounds.top) <= side;
  return { left, top, right, bottom, isWhole };
}

function stretchAround(middle: number, side: number, from: number, to: number): [number, number] {
  if (to - from <= side) return [from, to];
  const step = side / STEPS_A_SIDE;
  const start = from + Math.round((middle - side / 2 - from) / step) * step;
  const first = clamp(start, from, to - side);
  return [first, first + side];
}
