import { signal } from "@preact/signals";
import type { Box } from "../../film/box";
import type { FilmPlace } from "../../python/messages";
import { cleared, fillWith } from "../../ui/canvas";
import { type Batch, Batches } from "./batches";
import { imagesDecoded, imagesMissed } from "./images";
import { Pages } from "./pages";
import { screenBox } from "./strokes";
import { toScreenOn, type Viewport, visibleBox } from "./viewport";

const GRID_PIXELS = 40;

/** The painter of a place's backdrop. It keeps the last picture, which rarely changes. */
export class Backdrop {
  private readonly canvas = document.createElement("canvas");
  /** The lower batches that stayed when others changed, such as the ground beneath some lights. */
  private readonly base = { canvas: document.createElement("canvas"), batches: [] as Batch[] };
  private readonly batches = new Batches();
  private readonly pages = new Pages();
  /** Counts up to ask for another frame, while pages are still to be made. */
  private readonly retries = signal(0);
  private lacksImages = false;
  /** How many images had been decoded when that last mattered. Most are those of figures. */
  private decoded = 0;
  private painted = { view: "", batches: [] as Batch[] };

  paint(viewport: Viewport, place: FilmPlace | undefined, bounds: Box): void {
    const { context, size, camera, theme } = viewport;
    this.retries.value;
    const decoded = imagesDecoded.value;
    if (this.lacksImages) this.decoded = decoded;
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
      const whole = { ...viewport, context: cleared(this.canvas, size) };
      if (this.base.batches.length > 0) copy(this.base.canvas, whole.context);
      else paintBackground(whole, place, bounds);
      for (const batch of batches.slice(this.base.batches.length)) batch.paint(whole, this.pages);
      // The base may still lack one, unless it was just dropped.
      this.lacksImages = imagesMissed > missed || (this.lacksImages && isSettled);
      this.painted = { view, batches };
      context.canvas.ariaBusy = String(this.pages.areIncomplete);
      if (this.pages.areIncomplete) queueMicrotask(() => this.retries.value++);
    }
    copy(this.canvas, context);
  }

  /** It only shrinks while the view stays, so it soon holds no more than what never changes. */
  private keepBase(
    viewport: Viewport,
    stayed: Batch[],
    paintBeneath: (onto: Viewport) => void,
  ): void {
    const { canvas, batches } = this.base;
    if (batches.length > 0 && batches.length <= stayed.length) return;
    this.base.batches = stayed;
    if (stayed.length === 0) return;
    const onto = { ...viewport, context: cleared(canvas, viewport.size) };
    paintBeneath(onto);
    for (const batch of stayed) batch.paint(onto, this.pages);
  }
}

function sharedStart(batches: Batch[], others: Batch[]): Batch[] {
  const parting = batches.findIndex((batch, index) => batch !== others[index]);
  return parting < 0 ? batches : batches.slice(0, parting);
}

function copy(picture: HTMLCanvasElement, context: CanvasRenderingContext2D): void {
  context.save();
  context.resetTransform();
  context.drawImage(picture, 0, 0);
  context.restore();
}

function paintBackground(viewport: Viewport, place: FilmPlace | undefined, bounds: Box): void {
  const { context, theme } = viewport;
  if (place?.bounds || place?.background) {
    const area = place.bounds ? bounds : visibleBox(viewport);
    fillWith(context, place.background, theme.surface);
    context.fillRect(
      ...screenBox(viewport, area.left, area.top, area.right - area.left, area.bottom - area.top),
    );
  }
  if (!place?.layers.length && !place?.background) paintGrid(viewport);
}

/** Something to see movement against, where the program drew no ground. */
export function paintGrid(viewport: Viewport): void {
  const { context, size, camera, theme } = viewport;
  const least = GRID_PIXELS / camera.scale;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((each) => each * decade >= least) ?? 10) * decade;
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
