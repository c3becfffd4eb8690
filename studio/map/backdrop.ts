import { signal } from "@preact/signals";
import type { Box } from "../model/box";
import type { FilmPlace } from "../python/messages";
import { cleared, fillWith } from "../ui/canvas";
import { Batches } from "./batches";
import { imagesDecoded } from "./images";
import { Pages } from "./pages";
import { type Stage, toScreenOn, visibleBox } from "./stage";
import { screenBox } from "./strokes";

const GRID_PIXELS = 40;

/** Keeps the last backdrop as a picture, because from tick to tick it rarely changes. */
export class Backdrop {
  private readonly canvas = document.createElement("canvas");
  private readonly batches = new Batches();
  private readonly pages = new Pages();
  /** Counts up to ask for another frame, while pages are still to be made. */
  private readonly retries = signal(0);
  private painted = "";

  paint(stage: Stage, place: FilmPlace | undefined, bounds: Box): void {
    const { context, size, lens, theme } = stage;
    this.retries.value;
    const wanted = JSON.stringify([
      place,
      size,
      lens,
      theme,
      context.canvas.width,
      imagesDecoded.value,
    ]);
    const isStill = wanted === this.painted;
    if (!isStill || this.pages.areLacking) {
      this.pages.startFrame(isStill);
      this.paintPlace({ ...stage, context: cleared(this.canvas, size) }, place, bounds);
      this.painted = wanted;
      context.canvas.ariaBusy = String(this.pages.areLacking);
      if (this.pages.areLacking) queueMicrotask(() => this.retries.value++);
    }
    context.save();
    context.resetTransform();
    context.drawImage(this.canvas, 0, 0);
    context.restore();
  }

  private paintPlace(stage: Stage, place: FilmPlace | undefined, bounds: Box): void {
    const { context, theme } = stage;
    if (place?.bounds || place?.background) {
      const area = place.bounds ? bounds : visibleBox(stage);
      fillWith(context, place.background, theme.surface);
      context.fillRect(
        ...screenBox(stage, area.left, area.top, area.right - area.left, area.bottom - area.top),
      );
    }
    if (!place?.layers.length && !place?.background) paintGrid(stage);
    for (const batch of this.batches.of(place?.layers ?? [], stage)) batch.paint(stage, this.pages);
  }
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
