import type { Box } from "../../film/box";
import type { Assets } from "../../film/chunk";
import type { Point, Size } from "../../math/geometry";
import type { Context2D, Theme } from "../../ui/painting";
import { type Camera, toScreen, toWorld } from "./camera";

/** A canvas, and the camera, theme and assets with which it is painted. */
export interface Viewport {
  context: Context2D;
  size: Size;
  camera: Camera;
  theme: Theme;
  assets: Assets;
}

export function toScreenOn({ camera, size }: Viewport, x: number, y: number): Point {
  return toScreen(camera, size, x, y);
}

export function visibleBox({ camera, size }: Viewport): Box {
  const from = toWorld(camera, size, { x: 0, y: 0 });
  const to = toWorld(camera, size, { x: size.width, y: size.height });
  return { left: from.x, top: from.y, right: to.x, bottom: to.y };
}
