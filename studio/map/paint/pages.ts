import { type Box, overlaps } from "../../film/box";
import type { Point } from "../../math/geometry";
import { smoothFor } from "./images";
import { toScreenOn, type Viewport, visibleBox } from "./viewport";

export const PAGE_PIXELS = 256;
// 96 MB. Only pages that are on the screen are kept beyond this.
const MOST_PAGES = 384;
const MOVING_BUDGET_MS = 4;
const STILL_BUDGET_MS = 10;
// What has never been shown gets longer, so that a map of middling size appears whole.
const FIRST_BUDGET_MS = 40;

/** A page's pixels to one unit of the scene, across and down. */
export type Level = Point;

/** Yields wherever it can be put off to the next frame. An empty page is null. */
export type Making = Generator<void, ImageBitmap | null>;

/** A part of the backdrop that is too large to paint stroke by stroke. */
export interface Paged {
  box: Box;
  /** Where the corner of a page lies, at every level. */
  origin: Point;
  /** From the coarsest to the finest, each about twice the one before. */
  levels: Level[];
  make(level: Level, box: Box): Making;
}

interface Spot {
  key: string;
  level: Level;
  box: Box;
}

interface Page {
  making: Making | null;
  bitmap: ImageBitmap | null;
  usedInFrame: number;
}

/** Square pictures of the backdrop, made a few in each frame. Other levels fill in meanwhile. */
export class Pages {
  /** Whether this frame had to do without a page. */
  areIncomplete = false;
  /** The one used longest ago comes first. */
  private readonly pages = new Map<string, Page>();
  private readonly ids = new WeakMap<Paged, number>();
  private nextId = 0;
  private frame = 0;
  private budget = 0;
  private spent = 0;

  startFrame(isStill: boolean): void {
    for (const [key, page] of this.pages) {
      if (this.pages.size <= MOST_PAGES || page.usedInFrame === this.frame) break;
      page.bitmap?.close();
      this.pages.delete(key);
    }
    this.frame++;
    this.areIncomplete = false;
    this.budget = isStill ? STILL_BUDGET_MS : MOVING_BUDGET_MS;
    this.spent = 0;
  }

  paint(viewport: Viewport, paged: Paged): void {
    const seen = visibleBox(viewport);
    if (!overlaps(seen, paged.box)) return;
    if (!this.ids.has(paged)) {
      this.ids.set(paged, this.nextId++);
      this.budget = FIRST_BUDGET_MS;
    }
    const scale = viewport.camera.scale * viewport.context.getTransform().a;
    const sharp = paged.levels.findIndex(({ x, y }) => Math.min(x, y) >= scale);
    const depth = sharp < 0 ? paged.levels.length - 1 : sharp;
    const wanted = this.spotsIn(paged, depth, seen);

    // The coarsest pages come first, since few of them cover everything.
    for (const spot of [...this.spotsIn(paged, 0, seen), ...wanted]) this.make(paged, spot);
    for (const spot of wanted) {
      if (this.isReady(spot)) {
        this.draw(viewport, spot);
      } else {
        this.areIncomplete = true;
        this.standIn(viewport, paged, depth, spot.box);
      }
    }
  }

  private spotsIn(paged: Paged, depth: number, within: Box): Spot[] {
    const { origin, box, levels } = paged;
    const level = levels[depth];
    if (!level) return [];
    const [width, height] = [PAGE_PIXELS / level.x, PAGE_PIXELS / level.y];
    const columns = between(
      Math.max(within.left, box.left) - origin.x,
      Math.min(within.right, box.right) - origin.x,
      width,
    );
    const rows = between(
      Math.max(within.top, box.top) - origin.y,
      Math.min(within.bottom, box.bottom) - origin.y,
      height,
    );
    const spots: Spot[] = [];
    for (const row of rows) {
      for (const column of columns) {
        const [left, top] = [origin.x + column * width, origin.y + row * height];
        const key = `${this.ids.get(paged)} ${depth} ${column} ${row}`;
        spots.push({ key, level, box: { left, top, right: left + width, bottom: top + height } });
      }
    }
    return spots;
  }

  private make(paged: Paged, spot: Spot): void {
    let page = this.use(spot);
    if (this.spent >= this.budget) return;
    if (!page) {
      page = { making: paged.make(spot.level, spot.box), bitmap: null, usedInFrame: this.frame };
      this.pages.set(spot.key, page);
    }
    while (page.making && this.spent < this.budget) {
      const start = performance.now();
      const step = page.making.next();
      if (step.done) Object.assign(page, { making: null, bitmap: step.value });
      this.spent += performance.now() - start;
    }
  }

  private use({ key }: Spot): Page | undefined {
    const page = this.pages.get(key);
    if (!page) return undefined;
    page.usedInFrame = this.frame;
    this.pages.delete(key);
    this.pages.set(key, page);
    return page;
  }

  private isReady({ key }: Spot): boolean {
    return this.pages.get(key)?.making === null;
  }

  /** Fills the box of a page that is lacking from the nearest level that has all of it. */
  private standIn(viewport: Viewport, paged: Paged, depth: number, box: Box): void {
    let spots: Spot[] = [];
    for (let other = depth + 1; other >= 0; other--) {
      spots = this.spotsIn(paged, other, box);
      if (spots.length > 0 && spots.every((spot) => this.isReady(spot))) break;
    }
    const { context } = viewport;
    context.save();
    context.beginPath();
    context.rect(...wholePixels(viewport, box));
    context.clip();
    for (const spot of spots) this.draw(viewport, spot);
    context.restore();
  }

  private draw(viewport: Viewport, spot: Spot): void {
    const { context, camera } = viewport;
    const bitmap = this.use(spot)?.bitmap;
    if (!bitmap) return;
    const scale = camera.scale * context.getTransform().a;
    smoothFor(context, scale / Math.min(spot.level.x, spot.level.y));
    context.drawImage(bitmap, ...wholePixels(viewport, spot.box));
  }
}

/** The numbers of the pages, each `length` long, that lie between two points. */
function between(from: number, to: number, length: number): number[] {
  const slack = 1e-6; // a page that is only touched does not count
  const [first, end] = [Math.floor(from / length + slack), Math.ceil(to / length - slack)];
  return Array.from({ length: end - first }, (_, index) => first + index);
}

/** Edges fall on whole device pixels, so that no seam shows between pages. */
function wholePixels(viewport: Viewport, box: Box): [number, number, number, number] {
  const ratio = viewport.context.getTransform().a;
  const snap = (at: number) => Math.round(at * ratio + 1e-4) / ratio;
  const from = toScreenOn(viewport, box.left, box.top);
  const to = toScreenOn(viewport, box.right, box.bottom);
  const [left, top] = [snap(from.x), snap(from.y)];
  return [left, top, snap(to.x) - left, snap(to.y) - top];
}
