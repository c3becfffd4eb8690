import type { Box } from "../../film/box";
import { roundStep } from "../../math/geometry";
import type { FilmPlace } from "../../python/messages";
import { type Context2D, cleared, fillWith, type Unfinished } from "../../ui/painting";
import { type Batch, Batches } from "./batches";
import { DecodedPlace } from "./decoded-place";
import { imagesDecoded, imagesMissed, nextDecoded } from "./images";
import { Pages } from "./pages";
import { screenBox } from "./strokes";
import { toScreenOn, type Viewport, visibleBox } from "./viewport";

const GRID_PIXELS = 40;

/** The painter of a place's backdrop. It keeps the last picture, which rarely changes. */
export class Backdrop {
  private readonly canvas = new OffscreenCanvas(1, 1);
  /** The lower batches that stayed when others changed, such as the ground beneath some lights. */
  private readonly base = { canvas: new OffscreenCanvas(1, 1), batches: [] as Batch[] };
  private readonly batches = new Batches();
  private readonly pages = new Pages();
  private readonly decodedPlace = new DecodedPlace();
  private lacksImages = false;
  /** How many images had been decoded when that last mattered. Most are those of figures. */
  private decoded = 0;
  private painted = { view: "", batches: [] as Batch[] };

  /** Read it after the figures are painted too, since their sprites may be decoding. */
  get unfinished(): Unfinished {
    return nextDecoded() ?? (this.pages.areIncomplete ? Promise.resolve() : null);
  }

  paint(wanted: Viewport, wantedPlace: FilmPlace | undefined, bounds: Box): void {
    const { place, assets } = this.decodedPlace.nearest(wantedPlace, wanted.assets);
    const viewport = { ...wanted, assets };
    const { context, size, camera, theme } = viewport;
    if (this.lacksImages) this.decoded = imagesDecoded;
    const bare = place && { ...place, layers: place.layers.length > 0 };
    const { width } = context.canvas;
    const view = JSON.stringify([bare, size, camera, theme, width, this.decoded]);
    const batches = this.batches.of(place?.layers ?? [], viewport);
    const isStill = view === this.painted.view && batches === this.painted.batches;
    if (!isStill || this.pages.areIncomplete) {
      const isSettled = view === this.painted.view && !this.pages.areIncomplete;
      const missed = imagesMissed;
      this.pages.startFrame(isStill);
      this.keepBase(viewport, isSettled ? sharedStart(batches, this.painted.batches) : [], (onto) =>
        paintBackground(onto, place, bounds),
      );
      const whole = onCanvas(this.canvas, viewport);
      if (this.base.batches.length > 0) copy(this.base.canvas, whole.context);
      else paintBackground(whole, place, bounds);
      for (const batch of batches.slice(this.base.batches.length)) batch.paint(whole, this.pages);
      // The base may still lack one, unless it was just dropped.
      this.lacksImages = imagesMissed > missed || (this.lacksImages && isSettled);
      this.painted = { view, batches };
    }
    copy(this.canvas, context);
  }

  /** Repaints the base if a batch in it has changed. So it shrinks to the batches that never do. */
  private keepBase(
    viewport: Viewport,
    stayed: Batch[],
    paintBeneath: (onto: Viewport) => void,
  ): void {
    const { canvas, batches } = this.base;
    if (batches.length > 0 && batches.length <= stayed.length) return;
    this.base.batches = stayed;
    if (stayed.length === 0) return;
    const onto = onCanvas(canvas, viewport);
    paintBeneath(onto);
    for (const batch of stayed) batch.paint(onto, this.pages);
  }
}

function onCanvas(canvas: OffscreenCanvas, viewport: Viewport): Viewport {
  const ratio = viewport.context.getTransform().a;
  return { ...viewport, context: cleared(canvas, viewport.size, ratio) };
}

function sharedStart(batches: Batch[], others: Batch[]): Batch[] {
  const parting = batches.findIndex((batch, index) => batch !== others[index]);
  return parting < 0 ? batches : batches.slice(0, parting);
}

function copy(picture: OffscreenCanvas, context: Context2D): void {
  context.save();
  context.resetTransform();
  context.drawImage(picture, 0, 0);
  context.restore();
}

function paintBackground(viewport: Viewport, place: FilmPlace | undefined, bounds: Box): void {
  const { context, theme } = viewport;
  if (place?.bounds || place?.background) {
    const { left, top, right, bottom } = place.bounds ? bounds : visibleBox(viewport);
    fillWith(context, place.background, theme.surface);
    context.fillRect(
      ...screenBox(viewport, { left, top, width: right - left, height: bottom - top }),
    );
  }
  if (!place?.layers.length && !place?.background) paintGrid(viewport);
}

/** Something to see movement against, where the program drew no ground. */
export function paintGrid(viewport: Viewport): void {
  const { context, size, camera, theme } = viewport;
  const step = roundStep(GRID_PIXELS / camera.scale);
  const seen = visibleBox(viewport);
  const first = toScreenOn(
    viewport,
    Math.ceil(seen.left / step) * step,
    Math.ceil(seen.top / step) * step,
  );
  const gap = Math.max(GRID_PIXELS, step * camera.scale);
  context.fillStyle = theme.line;
  for (let x = Math.max(0, first.x); x < size.width; x += gap)
    context.fillRect(Math.round(x), 0, 1, size.height);
  for (let y = Math.max(0, first.y); y < size.height; y += gap)
    context.fillRect(0, Math.round(y), size.width, 1);
}
