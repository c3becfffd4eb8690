import type { Assets } from "../film/chunk";
import { type Cells, cellsOf, hasCells } from "../map/paint/tiles";
import { clamp } from "../math/geometry";
import type { FilmPlace, FilmSolid, Tiles, Wall } from "../python/messages";

/** A grid that has heights. */
export class HeightGrid {
  readonly left;
  readonly top;
  private readonly cells: Cells;
  private readonly solids: Map<number, FilmSolid>;

  constructor(
    readonly tiles: Tiles,
    assets: Assets,
  ) {
    this.left = tiles.x - tiles.width / 2;
    this.top = tiles.y - tiles.height / 2;
    this.cells = cellsOf(tiles, assets);
    this.solids = new Map(tiles.solids);
  }

  solidIn(column: number, row: number): FilmSolid | undefined {
    const { columns, rows } = this.tiles;
    if (column < 0 || row < 0 || column >= columns || row >= rows) return undefined;
    return this.solids.get(this.cells[row * columns + column] as number);
  }

  solidAt(x: number, y: number): FilmSolid | undefined {
    const { width, height } = this.tiles;
    return this.solidIn(Math.floor((x - this.left) / width), Math.floor((y - this.top) / height));
  }
}

/** All of a backdrop that is not flat. */
export class Relief {
  readonly grids: HeightGrid[] = [];
  readonly walls: Wall[] = [];
  /** The names of the layers that it comes from. */
  readonly key: string;

  constructor(place: FilmPlace | undefined, assets: Assets) {
    const names = new Set<string>();
    for (const name of place?.layers ?? []) {
      for (const stroke of assets.layers.get(name)?.strokes ?? []) {
        if (stroke.kind === "wall" && stroke.height > 0) this.walls.push(stroke);
        else if (stroke.kind === "tiles" && rises(stroke))
          this.grids.push(new HeightGrid(stroke, assets));
        else continue;
        names.add(name);
      }
    }
    this.key = [...names].join();
  }

  /** The top of the highest block or wall at a point, and with `isAll`, of a tree as well. */
  heightAt(x: number, y: number, isAll = false): number {
    let height = 0;
    for (const grid of this.grids) {
      const solid = grid.solidAt(x, y);
      if (solid && (isAll || solid.form === "block")) height = Math.max(height, solid.height);
    }
    for (const wall of this.walls) {
      if (wall.height > height && distanceTo(wall, x, y) <= wall.thickness) height = wall.height;
    }
    return height;
  }
}

function rises(tiles: Tiles): boolean {
  return hasCells(tiles) && !tiles.map_only && tiles.solids !== undefined;
}

function distanceTo({ x1, y1, x2, y2 }: Wall, x: number, y: number): number {
  const [across, down] = [x2 - x1, y2 - y1];
  const along = ((x - x1) * across + (y - y1) * down) / (across * across + down * down) || 0;
  const share = clamp(along, 0, 1);
  return Math.hypot(x1 + across * share - x, y1 + down * share - y);
}
