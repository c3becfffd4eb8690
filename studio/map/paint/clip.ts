import { type Box, boxOfBounds } from "../../film/box";
import type { FilmPlace } from "../../python/messages";
import { toScreenOn, type Viewport } from "./viewport";

/** The part of the screen that a place may paint. Null if it has no `bounds`. */
export function clipOf(viewport: Viewport, place: FilmPlace | undefined): Box | null {
  const bounds = boxOfBounds(place?.bounds);
  if (!bounds) return null;
  const { left, top, right, bottom } = bounds;
  const [from, to] = [toScreenOn(viewport, left, top), toScreenOn(viewport, right, bottom)];
  // A clip of whole pixels is cheap, and far corners would lose their precision.
  const { width, height } = viewport.size;
  return {
    left: Math.max(0, Math.floor(from.x)),
    top: Math.max(0, Math.floor(from.y)),
    right: Math.min(width, Math.ceil(to.x)),
    bottom: Math.min(height, Math.ceil(to.y)),
  };
}

export function paintWithin({ context }: Viewport, clip: Box | null, paint: () => void): void {
  context.save();
  if (clip) {
    const { left, top, right, bottom } = clip;
    context.beginPath();
    context.rect(left, top, Math.max(0, right - left), Math.max(0, bottom - top));
    context.clip();
  }
  try {
    paint();
  } finally {
    context.restore();
  }
}
