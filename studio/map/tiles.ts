import { columnsOf } from "../model/box";
import type { Assets } from "../model/chunk";
import { clamp } from "../model/search";
import type { Tiles } from "../python/messages";
import { fillWith } from "../ui/canvas";
import { drawSprite, imagesDecoded } from "./images";
import { type Stage, toScreenOn, visibleBox } from "./stage";

// Up to this many cells in sight are drawn one by one. More come from one small picture.
const MOST_CELLS = 6000;
const OVERVIEW_PIXELS = 2048;
const MISSING = "#88888855";

const overviews = new WeakMap<Tiles, { canvas: HTMLCanvasElement; decoded: number }>();

export function paintTiles(stage: Stage, tiles: Tiles): void {
  const { context, lens, assets } = stage;
  const [columns, rows] = [columnsOf(tiles.rows), tiles.rows.length];
  if (!(columns && tiles.width > 0)) return;
  const corner = toScreenOn(stage, tiles.x - tiles.width / 2, tiles.y - tiles.width / 2);
  const cell = tiles.width * lens.scale;

  const seen = visibleBox(stage);
  const column = (x: number) => clamp(Math.round((x - tiles.x) / tiles.width), 0, columns - 1);
  const row = (y: number) => clamp(Math.round((y - tiles.y) / tiles.width), 0, rows - 1);
  const range: Range = [column(seen.left), row(seen.top), column(seen.right), row(seen.bottom)];

  if ((range[2] - range[0]) * (range[3] - range[1]) > MOST_CELLS) {
    const overview = overviewOf(tiles, assets);
    context.imageSmoothingEnabled = overview.width > columns * cell;
    context.drawImage(overview, corner.x, corner.y, columns * cell, rows * cell);
    return;
  }
  // Edges fall on whole device pixels, so that no seam shows between cells.
  const ratio = context.getTransform().a;
  const edge = (from: number, index: number) => Math.round((from + index * cell) * ratio) / ratio;
  paintCells(
    context,
    tiles,
    assets,
    range,
    (x) => edge(corner.x, x),
    (y) => edge(corner.y, y),
  );
}

type Range = [firstColumn: number, firstRow: number, lastColumn: number, lastRow: number];
type Edge = (index: number) => number;

function paintCells(
  context: CanvasRenderingContext2D,
  { rows, palette }: Tiles,
  assets: Assets,
  [firstColumn, firstRow, lastColumn, lastRow]: Range,
  leftOf: Edge,
  topOf: Edge,
): void {
  let inUse: unknown;
  for (let y = firstRow; y <= lastRow; y++) {
    const [top, height] = [topOf(y), topOf(y + 1) - topOf(y)];
    for (let x = firstColumn; x <= lastColumn; x++) {
      const fill = palette[(rows[y]?.[x] ?? 0) - 1];
      if (!fill) continue;
      const [left, width] = [leftOf(x), leftOf(x + 1) - leftOf(x)];
      if (fill.sprite && drawSprite(context, assets, fill.sprite, left, top, width, height))
        continue;
      if (fill !== inUse) fillWith(context, fill.color ?? null, MISSING);
      inUse = fill;
      context.fillRect(left, top, width, height);
    }
  }
}

function overviewOf(tiles: Tiles, assets: Assets): HTMLCanvasElement {
  const hasSprites = tiles.palette.some((fill) => fill.sprite);
  const decoded = hasSprites ? imagesDecoded.value : 0;
  const known = overviews.get(tiles);
  if (known?.decoded === decoded) return known.canvas;

  const [columns, rows] = [columnsOf(tiles.rows), tiles.rows.length];
  const cell = hasSprites ? clamp(Math.floor(OVERVIEW_PIXELS / Math.max(columns, rows)), 1, 16) : 1;
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { width: columns * cell, height: rows * cell });
  const edge = (index: number) => index * cell;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  paintCells(context, tiles, assets, [0, 0, columns - 1, rows - 1], edge, edge);
  overviews.set(tiles, { canvas, decoded });
  return canvas;
}
