import type { FilmLook } from "../python/messages";
import type { Box } from "./box";
import type { Figure, LoadedChunk } from "./chunk";
import { wordColors } from "./colors";

const CELL_SIZE = 0.8;
// Figures are sized so that this many fit across a place. A large group makes them smaller.
const FIGURES_ACROSS = 45;
const ACROSS_PER_ROOT_OF_COUNT = 2.5;

/** The colours and sizes of a place's automatic figures, which take the whole run to choose. */
export class AutomaticLooks {
  /** By kind, in the order of their appearance. */
  readonly colors = new Map<string, string>();
  private readonly colorOfKind = wordColors();
  private readonly unsized = new WeakMap<LoadedChunk, Set<FilmLook>>();
  private standsOnCells = true;
  private largestGroup = 0;
  private size = 0;

  learn({ role, look, x, y }: Figure, loaded: LoadedChunk): void {
    const kind = look.kind as string;
    // An actor's own colour says nothing about its kind.
    if (look.color === null || role === "thing") {
      look.color ??= this.colorOfKind(kind);
      this.colors.set(kind, look.color);
    }
    if (look.width > 0) return;
    this.standsOnCells &&= Number.isInteger(x) && Number.isInteger(y);
    this.unsized.set(loaded, (this.unsized.get(loaded) ?? new Set()).add(look));
  }

  /** Sizes the figures of a new chunk, which comes first, and of the others if that has changed. */
  fit(bounds: number[] | null | undefined, extent: Box, chunks: LoadedChunk[]): number {
    const [added] = chunks;
    if (!added || !this.unsized.has(added)) return this.size;
    const [left = extent.left, top = extent.top, right = extent.right, bottom = extent.bottom] =
      bounds ?? [];
    for (const group of added.chunk.groups)
      this.largestGroup = Math.max(this.largestGroup, group.length);
    const across = Math.max(
      FIGURES_ACROSS,
      ACROSS_PER_ROOT_OF_COUNT * Math.sqrt(this.largestGroup),
    );
    const share = Math.max(right - left, bottom - top) / across;
    const size = this.standsOnCells ? Math.max(CELL_SIZE, share) : share || this.size;
    for (const loaded of size === this.size ? [added] : chunks) {
      for (const look of this.unsized.get(loaded) ?? [])
        look.width = look.depth = size || CELL_SIZE;
    }
    this.size = size;
    return size;
  }
}
