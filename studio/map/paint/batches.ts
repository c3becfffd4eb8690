import { type Box, boxOfStroke, overlaps, type Stroke } from "../../film/box";
import type { Layer } from "../../film/chunk";
import type { FilmImage, Tiles } from "../../python/messages";
import { PagedImages } from "./paged-images";
import { cellsReached, LARGEST_STAMP, PagedTiles } from "./paged-tiles";
import type { Pages } from "./pages";
import { paintStroke } from "./strokes";
import { hasCells } from "./tiles";
import { type Viewport, visibleBox } from "./viewport";

// More cells or images than this, one after the other, are painted from pages.
const MOST_CELLS = 10_000;
const MOST_IMAGES = 1000;
// Enough to go back and forth between a few places without making their pages again.
const MOST_KEPT = 32;

/** Strokes that follow one another and are painted in the same way. */
export interface Batch {
  paint(viewport: Viewport, pages: Pages): void;
}

/** Large grids are not yet a batch, since those of the next layer may join them. */
type Piece = Batch | Tiles[];

/** A backdrop in batches. A large one outlives any change to the strokes around it. */
export class Batches {
  private readonly pieces = new WeakMap<Layer, Piece[]>();
  private readonly contents = new WeakMap<Tiles, string>();
  /** By their contents. The one used longest ago comes first. */
  private readonly kept = new Map<string, PagedTiles>();
  private last = { names: "", batches: [] as Batch[] };

  of(layers: string[], viewport: Viewport): Batch[] {
    const names = layers.join();
    if (names === this.last.names) return this.last.batches;
    const pieces: Piece[] = [];
    for (const piece of layers.flatMap((name) => this.piecesOf(name, viewport))) {
      const before = pieces.at(-1);
      if (Array.isArray(before) && Array.isArray(piece) && areAlike(before[0], piece[0])) {
        pieces[pieces.length - 1] = [...before, ...piece];
      } else {
        pieces.push(piece);
      }
    }
    const batches = pieces.map((piece) =>
      Array.isArray(piece) ? this.paged(piece, viewport) : piece,
    );
    this.last = { names, batches };
    return batches;
  }

  private piecesOf(name: string, viewport: Viewport): Piece[] {
    const layer = viewport.assets.layers.get(name);
    if (!layer) return [];
    const pieces =
      this.pieces.get(layer) ?? split(layer.strokes).map((alike) => pieceOf(alike, viewport));
    this.pieces.set(layer, pieces);
    return pieces;
  }

  private paged(grids: Tiles[], { assets }: Viewport): PagedTiles {
    const key = grids.map((tiles) => this.contentsOf(tiles)).join();
    const paged = this.kept.get(key) ?? new PagedTiles(grids, assets);
    this.kept.delete(key);
    this.kept.set(key, paged);
    const [oldest = ""] = this.kept.keys();
    if (this.kept.size > MOST_KEPT) this.kept.delete(oldest);
    return paged;
  }

  private contentsOf(tiles: Tiles): string {
    const contents = this.contents.get(tiles) ?? JSON.stringify(tiles);
    this.contents.set(tiles, contents);
    return contents;
  }
}

function split(strokes: Stroke[]): Stroke[][] {
  const parts: Stroke[][] = [];
  for (const stroke of strokes) {
    if (stroke.kind === "tiles" && !(hasCells(stroke) && hasFills(stroke))) continue;
    const last = parts.at(-1);
    if (last && areAlike(last[0], stroke)) last.push(stroke);
    else parts.push([stroke]);
  }
  return parts;
}

/** A grid may have heights alone. */
function hasFills({ palette }: Tiles): boolean {
  return palette.some(({ color, sprite }) => color || sprite);
}

function areAlike(first: Stroke | undefined, second: Stroke | undefined): boolean {
  if (first?.kind !== "tiles" || second?.kind !== "tiles") return first?.kind === second?.kind;
  return first.width === second.width && first.height === second.height;
}

function pieceOf(alike: Stroke[], viewport: Viewport): Piece {
  const grids = alike.filter((stroke): stroke is Tiles => stroke.kind === "tiles");
  const cells = grids.reduce((sum, { columns, rows }) => sum + columns * rows, 0);
  const fitPages = grids.every((tiles) => cellsReached(tiles) <= LARGEST_STAMP);
  if (cells > MOST_CELLS && fitPages) return grids;
  const images = alike.filter((stroke): stroke is FilmImage => stroke.kind === "image");
  return images.length > MOST_IMAGES ? new PagedImages(images, viewport) : oneByOne(alike);
}

function oneByOne(strokes: Stroke[]): Batch {
  // Walls and text spill over their boxes, so they are never left out.
  const boxes = strokes.map((stroke): Box | null =>
    stroke.kind === "wall" || stroke.kind === "text" ? null : boxOfStroke(stroke),
  );
  return {
    paint(viewport) {
      const seen = visibleBox(viewport);
      for (const [index, stroke] of strokes.entries()) {
        const box = boxes[index];
        if (!box || overlaps(box, seen)) paintStroke(viewport, stroke);
      }
    },
  };
}
