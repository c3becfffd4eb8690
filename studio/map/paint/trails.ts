import type { Step } from "../../film/trail";
import { clamp } from "../../math/geometry";
import { fillWith } from "../../ui/painting";
import { toScreenOn, type Viewport } from "./viewport";

const SHADES = 14;

/** Older steps are fainter. `ageOf` runs from 0, for the newest, to 1. */
export function paintTrail(
  viewport: Viewport,
  steps: Step[],
  ageOf: (tick: number) => number,
  otherColor: string,
): void {
  const { context, camera } = viewport;
  const look = steps.at(-1)?.to.look;
  if (!look) return;
  const paths = Array.from({ length: SHADES }, () => new Path2D());
  let [lastShade, lastEnd] = [-1, { x: Number.NaN, y: Number.NaN }];
  for (const { tick, from, to } of steps) {
    const shade = clamp(Math.floor(ageOf(tick) * SHADES), 0, SHADES - 1);
    const [start, end] = [toScreenOn(viewport, from.x, from.y), toScreenOn(viewport, to.x, to.y)];
    const goesOn = shade === lastShade && start.x === lastEnd.x && start.y === lastEnd.y;
    if (!goesOn) paths[shade]?.moveTo(start.x, start.y);
    paths[shade]?.lineTo(end.x, end.y);
    [lastShade, lastEnd] = [shade, end];
  }

  context.save();
  fillWith(context, look.color, otherColor);
  context.strokeStyle = context.fillStyle;
  context.lineWidth = clamp(Math.min(look.width, look.depth) * camera.scale * 0.2, 2, 6);
  context.lineJoin = "round";
  paths.forEach((path, shade) => {
    context.globalAlpha = 0.65 * (1 - shade / SHADES);
    context.stroke(path);
  });
  context.restore();
}
