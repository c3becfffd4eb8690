import { type Box, reachOf } from "../../film/box";
import type { Assets } from "../../film/chunk";
import type { Tiles } from "../../python/messages";
import { fillWith } from "../../ui/painting";
import { drawSprite } from "./images";
import { scratch } from "./scratch";
import { toScreenOn, type Viewport, visibleBox } from "./viewport";

/** Stands in for a sprite or a colour that cannot be read. */
export const MISSING = "#88888855";

export type Cells = Uint8Array | Uint16Array | Uint32Array;

export function hasCells({ x, y, width, height, columns, rows }: Tiles): boolean {
  // What is not finite arrives as null.
  return [x, y].every(Number.isFinite) && Math.min(width, height, columns, rows) > 0;
}

export function cellsOf({ grid, columns, rows }: Tiles, assets: Assets): Cells {
  const bytes = assets.grids.get(grid) ?? new ArrayBuffer(0);
  const cellBytes = bytes.byteLength / (columns * rows);
  if (cellBytes === 4) return new Uint32Array(bytes);
  return cellBytes === 2 ? new Uint16Array(bytes) : new Uint8Array(bytes);
}

/** The first and last columns and rows whose tiles may reach into `box`. */
export function cellsIn(tiles: Tiles, box: Box): Box {
  const { width, height, columns, rows } = tiles;
  const [left, top, reach] = [tiles.x - width / 2, tiles.y - height / 2, reachOf(tiles)];
  return {
    left: Math.max(0, Math.floor((box.left - left - reach.right) / width)),
    top: Math.max(0, Math.floor((box.top - top - reach.bottom) / height)),
    right: Math.min(columns - 1, Math.ceil((box.right - left - reach.left) / width)),
    bottom: Math.min(rows - 1, Math.ceil((box.bottom - top - reach.top) / height)),
  };
}

/** Paints the cells in sight one by one, which suits a small grid. */
export function paintTiles(viewport: Viewport, tiles: Tiles): void {
  const { context, camera, assets } = viewport;
  const { width, height, palette, columns } = tiles;
  const corner = toScreenOn(viewport, tiles.x - width / 2, tiles.y - height / 2);
  const [cells, seen] = [cellsOf(tiles, assets), cellsIn(tiles, visibleBox(viewport))];
  // Edges fall on whole device pixels, so that no seam shows between cells.
  const ratio = context.getTransform().a;
  const edge = (from: number, units: number) =>
    Math.round((from + units * camera.scale) * ratio + 1e-6) / ratio;

  context.globalAlpha = tiles.opacity;
  let inUse: unknown;
  for (let row = seen.top; row <= seen.bottom; row++) {
    for (let column = seen.left; column <= seen.right; column++) {
      const cell = cells[row * columns + column];
      const fill = cell && palette[cell - 1];
      if (!fill || !(fill.sprite || fill.color)) continue;
      const [offsetX, offsetY, across, down] = fill.box ?? [0, 0, width, height];
      const [x, y] = [column * width + offsetX, row * height + offsetY];
      const [left, top] = [edge(corner.x, x), edge(corner.y, y)];
      const [right, bottom] = [edge(corner.x, x + across), edge(corner.y, y + down)];
      const box = [left, top, right - left, bottom - top] as const;
      if (fill.sprite && drawSprite(context, assets, fill.sprite, ...box)) continue;
      if (fill !== inUse) fillWith(context, fill.color ?? null, MISSING);
      inUse = fill;
      context.fillRect(...box);
    }
  }
  context.globalAlpha = 1;
}

/** One pixel of a CSS colour. */
export function pixelOf(color: string): ImageData {
  const context = scratch(1, 1);
  fillWith(context, color, MISSING);
  context.fillRect(0, 0, 1, 1);
  return context.getImageData(0, 0, 1, 1);
}
