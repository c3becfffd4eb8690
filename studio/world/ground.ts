import { CanvasTexture, MeshLambertMaterial, NearestFilter, SRGBColorSpace } from "three";
import type { Box, Stroke } from "../film/box";
import type { Assets, Layer } from "../film/chunk";
import { paintGrid } from "../map/paint/backdrop";
import { Batches } from "../map/paint/batches";
import { Pages } from "../map/paint/pages";
import type { FilmPlace } from "../python/messages";
import { fillWith, type Theme } from "../ui/painting";

// One picture of 21 MB at most, with its smaller copies, however large the place is.
const LONGEST_SIDE = 2048;

/** The backdrop of a region, painted by the map's painters onto one texture. */
export class Ground {
  readonly material = new MeshLambertMaterial();
  /** Whether a large backdrop still lacks pages, and needs another frame. */
  isIncomplete = false;
  /** What the texture covers, which is the region up to a whole pixel. */
  covered: Box = { left: 0, top: 0, right: 1, bottom: 1 };
  pixel = 1;
  private readonly canvas = document.createElement("canvas");
  private readonly batches = new Batches();
  private readonly pages = new Pages();
  private readonly flattened = new WeakMap<Layer, Layer>();
  private painted = "";

  update(place: FilmPlace | undefined, assets: Assets, region: Box, theme: Theme): void {
    const wanted = JSON.stringify([place, region, theme]);
    if (wanted === this.painted && !this.isIncomplete) return;
    this.painted = wanted;

    const names = place?.layers ?? [];
    const layers = new Map<string, Layer>();
    for (const name of names) {
      const layer = assets.layers.get(name);
      if (layer) layers.set(name, this.flatPartOf(layer));
    }
    const scale = scaleFor(region, [...layers.values()]);
    const size = {
      width: Math.max(1, Math.ceil((region.right - region.left) * scale)),
      height: Math.max(1, Math.ceil((region.bottom - region.top) * scale)),
    };
    const { left, top } = region;
    const [right, bottom] = [left + size.width / scale, top + size.height / scale];
    this.covered = { left, top, right, bottom };
    this.pixel = 1 / scale;

    const context = this.blank(size.width, size.height);
    const camera = { x: (left + right) / 2, y: (top + bottom) / 2, scale };
    const viewport = { context, size, camera, theme, assets: { ...assets, layers } };
    for (const color of [null, place?.background ?? null]) {
      fillWith(context, color, theme.surface);
      context.fillRect(0, 0, size.width, size.height);
    }
    if (names.length === 0 && !place?.background) paintGrid(viewport);
    this.pages.startFrame(true);
    for (const batch of this.batches.of(names, viewport)) batch.paint(viewport, this.pages);
    this.isIncomplete = this.pages.areIncomplete;
  }

  dispose(): void {
    this.material.map?.dispose();
    this.material.dispose();
  }

  private blank(width: number, height: number): CanvasRenderingContext2D {
    const { canvas, material } = this;
    if (!material.map || canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
      // A texture keeps the size that it first had.
      material.map?.dispose();
      material.map = Object.assign(new CanvasTexture(canvas), {
        colorSpace: SRGBColorSpace,
        magFilter: NearestFilter,
        anisotropy: 4,
        flipY: false,
      });
    }
    material.map.needsUpdate = true;
    const context = canvas.getContext("2d", { willReadFrequently: true });
    context?.reset();
    return context as CanvasRenderingContext2D;
  }

  private flatPartOf(layer: Layer): Layer {
    const flat = this.flattened.get(layer) ?? { ...layer, strokes: layer.strokes.filter(liesFlat) };
    this.flattened.set(layer, flat);
    return flat;
  }
}

function liesFlat(stroke: Stroke): boolean {
  if (stroke.kind === "wall") return !(stroke.height > 0);
  return !(stroke.kind === "tiles" && stroke.map_only);
}

/** A cell gets a power of two of pixels, which keeps pixel art even. */
function scaleFor({ left, top, right, bottom }: Box, layers: Layer[]): number {
  const most = LONGEST_SIDE / Math.max(right - left, bottom - top);
  const tiles = layers.flatMap(({ strokes }) => strokes).find(({ kind }) => kind === "tiles");
  const cell = tiles?.kind === "tiles" && tiles.width > 0 ? tiles.width : 1;
  return 2 ** Math.floor(Math.log2(most * cell)) / cell;
}
