import { countUpTo, lastUpTo } from "../math/search";
import type { Chunk, FilmImage, FilmLook, FilmPlace, Track } from "../python/messages";
import { type Box, boxOfStrokes, type Stroke } from "./box";
import { bytesOf } from "./waypoints";

// Tick, look, x, y, facing and height, as in film/format.py.
const POSE_SIZE = 6;

export interface Figure {
  role: Track["role"];
  id: string;
  look: FilmLook;
  x: number;
  y: number;
  /** NaN if it faces nowhere. */
  facing: number;
  height: number;
}

/** What tells one figure from all others. */
export type FigureId = Pick<Figure, "role" | "id">;

export function isSameFigure(figure: FigureId, other: FigureId | null | undefined): boolean {
  return figure.id === other?.id && figure.role === other.role;
}

/** The figure from `tick` on, or null if it is absent from then. */
export interface Keyframe {
  tick: number;
  figure: Figure | null;
}

export interface Layer {
  strokes: Stroke[];
  box: Box;
  pictures?: FilmImage[];
}

/** A chunk brings only the assets that the one before it lacked, and inherits the others. */
export interface Assets {
  layers: Map<string, Layer>;
  images: Map<string, Blob>;
  grids: Map<string, ArrayBuffer>;
}

/** The images that some layers paint whole, such as the frames of a rendered scene. */
export function picturesIn(layers: Iterable<Layer | undefined>): FilmImage[] {
  return [...layers].flatMap((layer) => layer?.pictures ?? []);
}

/** The other images: those of figures, tiles and solids. */
export function spritesIn({ layers, images }: Assets): string[] {
  const pictures = new Set(picturesIn(layers.values()).map(({ sprite }) => sprite.image));
  return [...images.keys()].filter((name) => !pictures.has(name));
}

function layerOf(strokes: Stroke[]): Layer {
  const isPicture = (stroke: Stroke): stroke is FilmImage =>
    stroke.kind === "image" && !stroke.sprite.area;
  return { strokes, box: boxOfStrokes(strokes), pictures: strokes.filter(isPicture) };
}

export function noAssets(): Assets {
  return { layers: new Map(), images: new Map(), grids: new Map() };
}

function joinAssets(first: Assets, second: Assets): Assets {
  return {
    layers: new Map([...first.layers, ...second.layers]),
    images: new Map([...first.images, ...second.images]),
    grids: new Map([...first.grids, ...second.grids]),
  };
}

/** One stretch of film, ready to be asked for any of its ticks. */
export class LoadedChunk {
  readonly assets = noAssets();
  bytes: number;
  /** The images that came with it, or with the shorter chunks that it has replaced. */
  private imageBytes = 0;
  private readonly poses: Float64Array;
  private readonly tracks = { actor: new Map<string, Track>(), thing: new Map<string, Track>() };

  constructor(
    readonly chunk: Chunk,
    data: Uint8Array<ArrayBuffer>,
    earlier: Assets,
  ) {
    // A copy, so that the images are not kept twice.
    this.poses = new Float64Array(data.slice(0, 8 * chunk.poses * POSE_SIZE).buffer);
    for (const name of chunk.assets) {
      const strokes = chunk.layers[name];
      // One that is known already has its images decoded and its pictures made.
      const layer = earlier.layers.get(name) ?? (strokes && layerOf(strokes));
      if (layer) this.assets.layers.set(name, layer);
      const [offset, length] = chunk.images[name] ?? [0, 0];
      const image =
        earlier.images.get(name) ?? (length && new Blob([data.subarray(offset, offset + length)]));
      if (image) this.assets.images.set(name, image);
      this.imageBytes += length;
      // A copy is aligned for cells of any size, and does not keep an evicted chunk's bytes alive.
      const at = chunk.grids[name];
      const grid = earlier.grids.get(name) ?? (at && data.slice(at[0], at[0] + at[1]).buffer);
      if (grid) this.assets.grids.set(name, grid);
    }
    for (const track of chunk.tracks) this.tracks[track.role].set(track.id, track);
    this.bytes = this.poses.byteLength + this.imageBytes + roughSize(chunk);
  }

  /** This chunk shares the images of the partial one that it replaces, so it counts their bytes. */
  inheritImageBytes(shorter: LoadedChunk): void {
    this.imageBytes += shorter.imageBytes;
    this.bytes += shorter.imageBytes;
  }

  placeAt(tick: number, id: string): FilmPlace | undefined {
    const { stages } = this.chunk;
    return stages[lastUpTo(stages, (stage) => stage.tick, tick)]?.places.find(
      (place) => place.id === id,
    );
  }

  /** In the order of drawing. */
  figuresAt(tick: number): Figure[] {
    const { orders, groups, tracks } = this.chunk;
    const figures: Figure[] = [];
    for (const group of orders[lastUpTo(orders, (order) => order.tick, tick)]?.groups ?? []) {
      for (const number of groups[group] ?? []) {
        const figure = this.figureAt(tracks[number] as Track, tick);
        if (figure) figures.push(figure);
      }
    }
    return figures;
  }

  find(role: Figure["role"], id: string, tick: number): Figure | null {
    const track = this.tracks[role].get(id);
    return track ? this.figureAt(track, tick) : null;
  }

  /** An actor at `from`, and each change up to `to`. */
  keyframes(id: string, from: number, to: number): Keyframe[] {
    const frames: Keyframe[] = [{ tick: from, figure: this.find("actor", id, from) }];
    const track = this.tracks.actor.get(id);
    if (!track) return frames;
    const end = this.posesUpTo(track, to);
    for (let index = this.posesUpTo(track, from); index < end; index++) {
      frames.push({ tick: this.tickOf(track, index), figure: this.figureOf(track, index) });
    }
    return frames;
  }

  forEachPose(visit: (figure: Figure) => void): void {
    for (const track of this.chunk.tracks) {
      for (let index = 0; index < track.count; index++) {
        const figure = this.figureOf(track, index);
        if (figure) visit(figure);
      }
    }
  }

  private figureAt(track: Track, tick: number): Figure | null {
    const count = this.posesUpTo(track, tick);
    return count === 0 ? null : this.figureOf(track, count - 1);
  }

  private posesUpTo(track: Track, tick: number): number {
    return countUpTo(track.count, (index) => this.tickOf(track, index), tick);
  }

  private tickOf(track: Track, index: number): number {
    return this.poses[(track.start + index) * POSE_SIZE] as number;
  }

  private figureOf({ role, id, start }: Track, index: number): Figure | null {
    const at = (start + index) * POSE_SIZE;
    const field = (offset: number) => this.poses[at + offset] as number;
    const look = this.chunk.looks[field(1)];
    if (!look) return null;
    return { role, id, look, x: field(2), y: field(3), facing: field(4), height: field(5) };
  }
}

/** The reader of one replay's chunks, which hands each the assets that came before it. */
export class ChunkReader {
  constructor(private assets = noAssets()) {}

  read(chunk: Chunk, data: Uint8Array<ArrayBuffer>): LoadedChunk {
    const loaded = new LoadedChunk(chunk, data, this.assets);
    // A chunk that is still growing may yet use what the one before it brought.
    this.assets = chunk.complete ? loaded.assets : joinAssets(this.assets, loaded.assets);
    return loaded;
  }
}

/** What the parsed parts of a chunk take, near enough to decide when to evict. */
function roughSize(chunk: Chunk): number {
  let size = 300 * chunk.looks.length + 200 * (chunk.tracks.length + chunk.orders.length);
  size += 100 * chunk.assets.length;
  for (const { build } of chunk.looks) size += 80 * (build?.joints?.length ?? 0);
  size += bytesOf(chunk.waypoints);
  for (const group of chunk.groups) size += 8 * group.length;
  for (const stroke of Object.values(chunk.layers).flat()) {
    size += 200 * (stroke.kind === "tiles" ? stroke.palette.length : 1);
  }
  for (const [, length] of Object.values(chunk.grids)) size += length;
  return size;
}
