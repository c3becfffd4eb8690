import { type Box, boxOfStrokes, reachOf } from "../../film/box";
import type { Assets } from "../../film/chunk";
import type { Point } from "../../math/geometry";
import type { Fill, Tiles } from "../../python/messages";
import { isDecoding, pixelsOf, sizeOf, toBitmap } from "./images";
import { type Level, type Making, PAGE_PIXELS, type Paged, type Pages } from "./pages";
import { press, type Stamp, stampOf, toImageData } from "./stamps";
import { type Cells, cellsIn, cellsOf, MISSING, pixelOf } from "./tiles";
import type { Viewport } from "./viewport";

export const LARGEST_STAMP = 4096;
// Grids that are shifted by part of a pixel get at least this many pixels to a cell.
const FINE_ENOUGH = 16;
const ROWS_A_STEP = 16;
const NOTHING: Stamp = { left: 0, top: 0, width: 0, height: 0, pixels: new Int32Array() };

/** Indexed by a cell's value. */
type Stamps = (Stamp | undefined)[];

/**
 * Grids with cells of one size, on pages where a cell is a whole number of pixels: from one, its
 * average colour, to as many as its sprite has. The pixels are copied here, because a call to a
 * canvas for each cell takes a hundred times as long at the coarse levels.
 */
export class PagedTiles implements Paged {
  readonly box: Box;
  readonly origin: Point;
  levels: Level[] = [];
  private readonly cell: Point;
  private readonly stamps = new Map<Level, Stamps[]>();
  private readonly sources = new Map<string, ImageData | null>();

  constructor(
    private readonly grids: Tiles[],
    private readonly assets: Assets,
  ) {
    const { x, y, width, height } = grids[0] as Tiles;
    this.box = boxOfStrokes(grids);
    this.origin = { x: x - width / 2, y: y - height / 2 };
    this.cell = { x: width, y: height };
  }

  paint(viewport: Viewport, pages: Pages): void {
    if (this.levels.length === 0) {
      const sprites = this.grids.flatMap(({ palette }) =>
        palette.flatMap((fill) => fill.sprite ?? []),
      );
      if (sprites.filter(({ image }) => isDecoding(this.assets, image)).length > 0) {
        pages.areIncomplete = true;
        return;
      }
      this.levels = this.findLevels();
    }
    pages.paint(viewport, this);
  }

  *make(level: Level, box: Box): Making {
    const page = new Int32Array(PAGE_PIXELS * PAGE_PIXELS);
    const step = { x: Math.round(level.x * this.cell.x), y: Math.round(level.y * this.cell.y) };
    const stampsByGrid = this.stamps.get(level) ?? this.grids.map(noStamps);
    this.stamps.set(level, stampsByGrid);

    for (const [index, tiles] of this.grids.entries()) {
      const [cells, range] = [cellsOf(tiles, this.assets), cellsIn(tiles, box)];
      const stamps = stampsByGrid[index] as Stamps;
      const left =
        this.pixelsTo(tiles, "x", level) - Math.round((box.left - this.origin.x) * level.x);
      const top =
        this.pixelsTo(tiles, "y", level) - Math.round((box.top - this.origin.y) * level.y);
      for (let row = range.top; row <= range.bottom; row++) {
        const start = row * tiles.columns;
        const line = cells.subarray(start + range.left, start + Math.max(0, range.right + 1));
        for (let cell = unstamped(line, stamps); cell; cell = unstamped(line, stamps)) {
          stamps[cell] = this.stamp(tiles, tiles.palette[cell - 1] ?? {}, level);
          yield;
        }
        pressRow(page, line, stamps, left + range.left * step.x, top + row * step.y, step.x);
        if (row % ROWS_A_STEP === 0) yield;
      }
    }
    return page.some((pixel) => pixel !== 0) ? toBitmap(toImageData(page)) : null;
  }

  private pixelsTo(tiles: Tiles, axis: "x" | "y", level: Level): number {
    return Math.round(this.shiftOf(tiles, axis) * level[axis]);
  }

  private shiftOf(tiles: Tiles, axis: "x" | "y"): number {
    return tiles[axis] - (this.grids[0] as Tiles)[axis];
  }

  private findLevels(): Level[] {
    let [across, down] = [this.finest("x"), this.finest("y")];
    const levels: Level[] = [];
    for (;;) {
      levels.unshift({ x: across / this.cell.x, y: down / this.cell.y });
      if (across === 1 && down === 1) return levels;
      [across, down] = [Math.ceil(across / 2), Math.ceil(down / 2)];
    }
  }

  /** The pixels to a cell at which no sprite loses any of its own. */
  private finest(axis: "x" | "y"): number {
    const [side, cell] = [axis === "x" ? 0 : 1, this.cell[axis]] as const;
    const shifts = this.grids.map((tiles) => this.shiftOf(tiles, axis));
    let [pixels, longest] = [1, 1];
    for (const tiles of this.grids) {
      longest = Math.max(longest, cellsReached(tiles));
      for (const { sprite, box } of tiles.palette) {
        const size = sprite && sizeOf(this.assets, sprite);
        const length = box?.[side + 2] ?? cell;
        if (size && length > 0) pixels = Math.max(pixels, Math.round((size[side] * cell) / length));
        if (box) shifts.push(box[side]);
      }
    }
    const isShifted = (shift: number) => !isWhole((shift / cell) * pixels);
    while (pixels < FINE_ENOUGH && shifts.some(isShifted)) pixels *= 2;
    return Math.min(pixels, Math.floor(LARGEST_STAMP / longest));
  }

  private stamp(tiles: Tiles, fill: Fill, level: Level): Stamp {
    const key = JSON.stringify(fill.sprite ?? fill.color ?? null);
    if (!this.sources.has(key)) this.sources.set(key, this.sourceOf(fill));
    const source = this.sources.get(key);
    const [x, y, width, height] = fill.box ?? [0, 0, tiles.width, tiles.height];
    if (!source || !(width > 0 && height > 0)) return NOTHING;
    const [left, top] = [x * level.x, y * level.y];
    const box = { left, top, right: left + width * level.x, bottom: top + height * level.y };
    return stampOf(source, box, tiles.opacity);
  }

  private sourceOf({ sprite, color }: Fill): ImageData | null {
    if (sprite) return pixelsOf(this.assets, sprite) ?? pixelOf(MISSING);
    return color ? pixelOf(color) : null;
  }
}

/** How many cells long or high the grid's tiles get. */
export function cellsReached(tiles: Tiles): number {
  const { left, top, right, bottom } = reachOf(tiles);
  return Math.max((right - left) / tiles.width, (bottom - top) / tiles.height);
}

function noStamps({ palette }: Tiles): Stamps {
  return new Array(palette.length + 1).fill(undefined);
}

/** The first cell that has no stamp yet, or 0. */
function unstamped(line: Cells, stamps: Stamps): number {
  for (let column = 0; column < line.length; column++) {
    const cell = line[column] as number;
    if (cell !== 0 && stamps[cell] === undefined) return cell;
  }
  return 0;
}

function pressRow(
  page: Int32Array,
  line: Cells,
  stamps: Stamps,
  x: number,
  y: number,
  step: number,
): void {
  for (let column = 0; column < line.length; column++) {
    const stamp = stamps[line[column] as number];
    if (stamp !== undefined) press(page, stamp, x + column * step, y);
  }
}

function isWhole(value: number): boolean {
  return Math.abs(value - Math.round(value)) < 1e-6;
}
