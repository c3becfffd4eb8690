// What all painters share. It reads nothing of the page, so it also works off screen.
import type { Size } from "../math/geometry";

export type Context2D = CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D;

export const THEME_NAMES = [
  "surface",
  "canvas",
  "line",
  "text",
  "muted",
  "accent",
  "good",
  "bad",
  "warn",
  "font",
] as const;
export type Theme = Record<(typeof THEME_NAMES)[number], string>;

/** Null for a finished picture. Otherwise, paint again when it resolves. */
export type Unfinished = Promise<unknown> | null;

/** Blanks a canvas, and gives it `size` in units of `ratio` pixels. */
export function cleared(canvas: Context2D["canvas"], size: Size, ratio: number): Context2D {
  const [width, height] = [Math.round(size.width * ratio), Math.round(size.height * ratio)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as Context2D;
  context.reset();
  context.scale(ratio, ratio);
  return context;
}

/** A canvas ignores a colour that it cannot read, and would go on with the last one. */
export function fillWith(context: Context2D, color: string | null, otherwise: string): void {
  context.fillStyle = otherwise;
  if (color) context.fillStyle = color;
}

export function strokeWith(context: Context2D, color: string, width: number, path?: Path2D): void {
  context.strokeStyle = color;
  context.lineWidth = width;
  if (path) context.stroke(path);
  else context.stroke();
}
