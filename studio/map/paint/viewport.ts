import type { Box } from "../../film/box";
import type { Assets } from "../../film/chunk";
import type { Size } from "../../ui/canvas";
import type { Point } from "../../ui/gestures";
import type { Theme } from "../../ui/theme";
import { type Lens, toScreen, toWorld } from "./camera";

/** What every painter of the map needs. */
export interface Stage {
  context: CanvasRenderingContext2D;
  size: Size;
  lens: Lens;
  theme: Theme;
  assets: Assets;
}

export function toScreenOn({ lens, size }: Stage, x: number, y: number): Point {
  return toScreen(lens, size, x, y);
}

export function visibleBox({ lens, size }: Stage): Box {
  const from = toWorld(lens, size, { x: 0, y: 0 });
  const to = toWorld(lens, size, { x: size.width, y: size.height });
  return { left: from.x, top: from.y, right: to.x, bottom: to.y };
}
