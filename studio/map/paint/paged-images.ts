import { type Box, boxOfStroke, boxOfStrokes, middleOf } from "../../film/box";
import type { Point } from "../../math/geometry";
import type { FilmImage } from "../../python/messages";
import { isDecoding } from "./images";
import { type Level, type Making, PAGE_PIXELS, type Paged, type Pages } from "./pages";
import { paintStroke } from "./strokes";
import { type Viewport, visibleBox } from "./viewport";

// Up to this many in sight are painted one by one.
const MOST_IN_SIGHT = 200;
const IMAGES_A_STEP = 64;
const LEVELS = 24;

/** A great many images. They come from pages whenever too many are in sight. */
export class PagedImages implements Paged {
  readonly box: Box;
  readonly origin: Point;
  readonly levels: Level[] = [];
  /** Left, top, right and bottom of each image, packed because every frame goes through them. */
  private readonly edges: Float64Array;
  private readonly files: string[];

  constructor(
    private readonly images: FilmImage[],
    private readonly viewport: Viewport,
  ) {
    this.edges = new Float64Array(4 * images.length);
    for (const [index, image] of images.entries()) {
      const { left, top, right, bottom } = boxOfStroke(image);
      this.edges.set([left, top, right, bottom], 4 * index);
    }
    this.files = [...new Set(images.map(({ sprite }) => sprite.image))];
    this.box = boxOfStrokes(images);
    const { left, top, right, bottom } = this.box;
    this.origin = { x: left, y: top };
    const coarsest = (2 * PAGE_PIXELS) / Math.max(right - left, bottom - top);
    for (let depth = 0; depth < LEVELS; depth++) {
      this.levels.push({ x: coarsest * 2 ** depth, y: coarsest * 2 ** depth });
    }
  }

  paint(viewport: Viewport, pages: Pages): void {
    const seen = this.within(visibleBox(viewport), MOST_IN_SIGHT + 1);
    if (seen.length <= MOST_IN_SIGHT) {
      for (const image of seen) paintStroke(viewport, image);
    } else if (this.files.filter((file) => isDecoding(this.viewport.assets, file)).length > 0) {
      pages.areIncomplete = true;
    } else {
      pages.paint(viewport, this);
    }
  }

  *make(level: Level, box: Box): Making {
    const images = this.within(box, Infinity);
    if (images.length === 0) return null;
    const size = { width: PAGE_PIXELS, height: PAGE_PIXELS };
    const canvas = new OffscreenCanvas(size.width, size.height);
    const context = canvas.getContext("2d", {
      willReadFrequently: true,
    }) as OffscreenCanvasRenderingContext2D;
    const camera = { ...middleOf(box), scale: level.x };
    const viewport = { ...this.viewport, context, size, camera };
    for (const [index, image] of images.entries()) {
      paintStroke(viewport, image);
      if ((index + 1) % IMAGES_A_STEP === 0) {
        context.getImageData(0, 0, 1, 1); // else the browser saves up all the work for the last step
        yield;
      }
    }
    return canvas.transferToImageBitmap();
  }

  private within({ left, top, right, bottom }: Box, most: number): FilmImage[] {
    const { edges } = this;
    const found: FilmImage[] = [];
    for (let at = 0; at < edges.length && found.length < most; at += 4) {
      if ((edges[at] as number) > right || (edges[at + 2] as number) < left) continue;
      if ((edges[at + 1] as number) > bottom || (edges[at + 3] as number) < top) continue;
      found.push(this.images[at / 4] as FilmImage);
    }
    return found;
  }
}
