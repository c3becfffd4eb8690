import type { Box } from "../film/box";
import type { Figure } from "../film/chunk";
import { Backdrop } from "../map/paint/backdrop";
import { type Lens, middleWithin } from "../map/paint/camera";
import { paintFigures, paintSelection, placeFigures } from "../map/paint/figures";
import { paintLabels } from "../map/paint/labels";
import { clamp } from "../math/search";
import type { Size } from "../ui/canvas";
import type { Point } from "../ui/gestures";
import { theme } from "../ui/theme";
import type { Playing } from "./player-state";

const TILES_IN_SIGHT = 12; // along the shorter side
// A tile's size is a multiple of this, which keeps pixel art even.
const TILE_STEP_PIXELS = 16;
const SMALLEST_TILE_PIXELS = 32;
const LARGEST_TILE_PIXELS = 64;
// How far the view goes beyond the place, so that nobody stands under a notice or a thumb.
const MARGIN_PIXELS = 56;

/** Paints the traveler's place, with the view following them. */
export class LivePainter {
  private readonly backdrop = new Backdrop();
  private followed: Point = { x: 0, y: 0 };

  constructor(private readonly playing: Playing) {}

  paint(context: CanvasRenderingContext2D, size: Size): void {
    const { scenery, motion, welcome, target } = this.playing;
    const place = scenery.place.value;
    scenery.arrivals.value;
    if (place === null) return;

    const isOwn = ({ role, id }: Figure) => role === "actor" && id === welcome.value?.traveler;
    // Travelers pass through each other, and one's own stays on top.
    const figures = motion.figures.sort((a, b) => Number(isOwn(a)) - Number(isOwn(b)));
    this.followed = figures.findLast(isOwn) ?? this.followed;
    const [left = 0, top = 0, right = 0, bottom = 0] = place.bounds ?? [];
    const bounds = { left, top, right, bottom };
    const lens = lensOn(this.followed, bounds, size);
    const stage = { context, size, lens, theme: theme.value, assets: scenery.assets };

    this.backdrop.paint(stage, place, bounds);
    const placed = placeFigures(stage, figures);
    paintFigures(stage, placed, () => stage.theme.muted);
    const aimedAt = placed.find(({ figure }) => figure.id === target.value?.id);
    if (aimedAt) paintSelection(stage, aimedAt);
    const own = placed.findLast(({ figure }) => isOwn(figure));
    paintLabels(stage, placed, own, ({ id, look }) => look.name ?? id);
  }
}

function lensOn(at: Point, { left, top, right, bottom }: Box, { width, height }: Size): Lens {
  const steps = Math.round(Math.min(width, height) / TILES_IN_SIGHT / TILE_STEP_PIXELS);
  const scale = clamp(steps * TILE_STEP_PIXELS, SMALLEST_TILE_PIXELS, LARGEST_TILE_PIXELS);
  const reach = (pixels: number) => Math.max(0, pixels / 2 - MARGIN_PIXELS) / scale;
  return {
    x: middleWithin(at.x, left, right, reach(width)),
    y: middleWithin(at.y, top, bottom, reach(height)),
    scale,
  };
}
