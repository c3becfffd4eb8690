import { signal } from "@preact/signals";
import type { Box } from "../../film/box";
import type { FilmPlace } from "../../python/messages";
import { cleared, fillWith } from "../../ui/canvas";
import { type Batch, Batches } from "./batches";
import { imagesDecoded, imagesMissed } from "./images";
import { Pages } from "./pages";
import { screenBox } from "./strokes";
import { type Stage, toScreenOn, visibleBox } from "./viewport";

const GRID_PIXELS = 40;

/** Keeps the last backdrop as a picture, because from tick to tick it rarely changes. */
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

  paint(stage: Stage, place: FilmPlace | undefined, bounds: Box): void {
    const { context, size, lens, theme } = stage;
    this.retries.value;
    const decoded = imagesDecoded.value;
    if (this.lacksImages) this.decoded = decoded;
    const bare = place && { ...place, layers: place.layers.length > 0 };
    const { width } = context.canvas;
    const view = JSON.stringify([bare, size, lens, theme, width, this.decoded]);
    const batches = this.batches.of(place?.layers ?? [], stage);
    const isStill = view === this.painted.view && batches === this.painted.batches;
    if (!isStill || this.pages.areLacking) {
      const isSettled = view === this.painted.view && !this.pages.areLacking;
      const missed = imagesMissed;
      this.pages.startFrame(isStill);
      this.keepBase(stage, isSettled ? sharedStart(batches, this.painted.batches) : [], (onto) =>
        paintBackground(onto, place, bounds),
      );
      const whole = { ...stage, context: cleared(this.canvas, size) };
      if (this.base.batches.length > 0) copy(this.base.canvas, whole.context);
      else paintBackground(whole, place, bounds);
      for (const batch of batches.slice(this.base.batches.length)) batch.paint(whole, this.pages);
      // The base may still lack one, unless it was just dropped.
      this.lacksImages = imagesMissed > missed || (this.lacksImages && isSettled);
      this.painted = { view, batches };
      context.canvas.ariaBusy = String(this.pages.areLacking);
      if (this.pages.areLacking) queueMicrotask(() => this.retries.value++);
    }
    copy(this.canvas, context);
  }

  /** It only shrinks while the view stays, so it soon holds no more than what never changes. */
  private keepBase(stage: Stage, stayed: Batch[], paintBeneath: (onto: Stage) => void): void {
    const { canvas, batches } = this.base;
    if (batches.length > 0 && batches.length <= stayed.length) return;
    this.base.batches = stayed;
    if (stayed.length === 0) return;
    const onto = { ...stage, context: cleared(canvas, stage.size) };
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

function paintBackground(stage: Stage, place: FilmPlace | undefined, bounds: Box): void {
  const { context, theme } = stage;
  if (place?.bounds || place?.background) {
    const area = place.bounds ? bounds : visibleBox(stage);
    fillWith(context, place.background, theme.surface);
    context.fillRect(
      ...screenBox(stage, area.left, area.top, area.right - area.left, area.bottom - area.top),
    );
  }
  if (!place?.layers.length && !place?.background) paintGrid(stage);
}

/** Something to see movement against, where the program drew no ground. */
export function paintGrid(stage: Stage): void {
  const { context, size, lens, theme } = stage;
  const least = GRID_PIXELS / lens.scale;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((each) => each * decade >= least) ?? 10) * decade;
  const seen = visibleBox(stage);
  const first = toScreenOn(
    stage,
    Math.ceil(seen.left / step) * step,
    Math.ceil(seen.top / step) * step,
  );
  const gap = Math.max(GRID_PIXELS, step * lens.scale);
  context.fillStyle = theme.line;
  for (let x = Math.max(0, first.x); x < size.width; x += gap)
    context.fillRect(Math.round(x), 0, 1, size.height);
  for (let y = Math.max(0, first.y); y < size.height; y += gap)
    context.fillRect(0, Math.round(y), size.width, 1);
}
