import { signal } from "@preact/signals";
import type {
  DrawProblem,
  FilmEpisode,
  FilmLook,
  Moment,
  Outline,
  SpanBar,
  Waypoint,
} from "../python/messages";
import { AutomaticLooks } from "./automatic-looks";
import { type Box, boxOfBounds, emptyBox, include, includeBox, isEmpty } from "./box";
import { type Figure, type Keyframe, type LoadedChunk, noAssets } from "./chunk";
import { type Drawn, rangesOf, Summaries, supersedes, type TickRange } from "./summaries";
import { Waypoints, waypointBefore } from "./waypoints";

const BUDGET_BYTES = 128 * 2 ** 20;
// Lists are rebuilt for each announcement, so there are only a few a second.
const REST_MS = 400;
// Each marker lengthens the pause, so that rebuilding takes only a small share of the time.
const REST_MS_A_MARKER = 0.05;

export interface PlaceFacts {
  id: string;
  name: string;
  /** All that was ever drawn there. */
  extent: Box;
  largestActor: number;
  automatic: AutomaticLooks;
}

/** The chunks that have arrived, and what they say of the whole run. */
export class Film {
  readonly places = new Map<string, PlaceFacts>();
  /** How each actor first looked, by id, in the order of their appearance. */
  readonly actors = new Map<string, FilmLook>();
  /** A mark, job or span may belong to a thing. */
  readonly thingNames = new Map<string, string>();
  readonly problem = signal<DrawProblem | null>(null);
  /** Reading one of these subscribes to new pictures, or to new marks, spans, places and actors. */
  readonly pictures = signal(0);
  readonly markers = signal(0);
  /** A chunk that is filmed on its own brings all its assets again, and shares these instead. */
  latestAssets = noAssets();
  readonly waypoints = new Waypoints();
  private readonly chunks = new Map<number, LoadedChunk>();
  private readonly summaries = new Summaries();
  private bytes = 0;
  private hasNews = false;
  private isResting = false;
  private restTimer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly outline: Pick<Outline, "first_tick" | "chunk_ticks">,
    private readonly budget = BUDGET_BYTES,
  ) {}

  /** Mirrors `ChunkLayout.index_of`. */
  indexOf(tick: number): number {
    const { first_tick, chunk_ticks } = this.outline;
    const index = Math.floor((tick - 1) / chunk_ticks) - Math.floor(first_tick / chunk_ticks);
    return Math.max(0, index);
  }

  /** Keeps a chunk, unless a better one is there. Those furthest from `playhead` make room. */
  add(loaded: LoadedChunk, playhead: number): void {
    const { chunk } = loaded;
    const { index } = chunk;
    const [replaced, current] = [this.chunks.get(index), this.indexOf(playhead)];
    this.summaries.keep(chunk);
    this.waypoints.add(chunk);
    if (chunk.is_drawn && loaded !== replaced && supersedes(chunk, replaced?.chunk)) {
      this.keepPictures(loaded, replaced);
      this.learnFrom(loaded);
      this.evict(current);
      this.problem.value ??= chunk.problem;
      this.pictures.value++;
    }
    this.hasNews = true;
    const isAwaited = index === current && !replaced;
    if (!this.isResting || isAwaited) this.announce();
  }

  chunkAt(tick: number): LoadedChunk | null {
    this.pictures.value;
    const loaded = this.chunks.get(this.indexOf(tick));
    return loaded && tick <= loaded.chunk.last ? loaded : null;
  }

  /** A loaded chunk has all of its waypoints. Unlike its pictures, they subscribe to nothing. */
  waypointBefore(tick: number): Waypoint | null {
    const index = this.indexOf(tick);
    const loaded = this.chunks.get(index)?.chunk.waypoints;
    return waypointBefore(loaded?.length ? loaded : this.waypoints.of(index), tick);
  }

  /** What a place declares at a tick, or else all that was ever drawn there. */
  boundsAt(tick: number, place: string): Box {
    const declared = boxOfBounds(this.chunkAt(tick)?.placeAt(tick, place)?.bounds);
    if (declared) return declared;
    const extent = this.places.get(place)?.extent;
    return extent && !isEmpty(extent) ? extent : { left: -5, top: -5, right: 5, bottom: 5 };
  }

  actorAt(id: string, tick: number): Figure | null {
    return this.chunkAt(tick)?.find("actor", id, tick) ?? null;
  }

  /** An actor's way between two ticks. Film that is not loaded counts as an absence. */
  keyframes(id: string, from: number, to: number): Keyframe[] {
    const frames: Keyframe[] = [];
    for (let tick = Math.max(from, this.outline.first_tick); tick <= to; ) {
      const loaded = this.chunkAt(tick);
      const last = Math.min(to, loaded?.chunk.last ?? tick);
      frames.push(...(loaded?.keyframes(id, tick, last) ?? [{ tick, figure: null }]));
      tick = last + 1;
    }
    return frames;
  }

  marks(): Moment[] {
    return this.announced.stepped.flatMap((summary) => summary?.marks ?? []);
  }

  spans(): SpanBar[] {
    return this.announced.drawn.flatMap((summary) => summary?.spans ?? []);
  }

  /** Up to the first chunk that has not been filmed, since later ones cannot be numbered. */
  episodes(): FilmEpisode[] {
    const { stepped } = this.announced;
    const hole = stepped.findIndex((summary) => !summary);
    const filmed = hole < 0 ? stepped : stepped.slice(0, hole);
    return filmed.flatMap((summary) => summary?.episodes ?? []);
  }

  /** By the chunks' indexes, with holes for those that have not been drawn. */
  plots(): readonly (Drawn | undefined)[] {
    return this.announced.drawn;
  }

  /** The ticks at which a replay that has drawn some of the film stopped matching the reel. */
  mismatches(): number[] {
    return this.announced.drawn.flatMap((summary) => summary?.mismatches ?? []);
  }

  /** The ticks that marks and episodes are known for. */
  filmed(): TickRange[] {
    return rangesOf(this.announced.stepped);
  }

  /** The last tick before the first that has not been filmed. */
  filmedUpTo(): number {
    return this.endOfFirst(this.filmed());
  }

  drawnUpTo(): number {
    return this.endOfFirst(rangesOf(this.announced.drawn));
  }

  /** Tells the readers of `markers` what has arrived since they last heard. */
  announce(): void {
    this.isResting = this.hasNews;
    if (!this.hasNews) return;
    this.hasNews = false;
    this.markers.value++;
    const rest = REST_MS + REST_MS_A_MARKER * this.summaries.count;
    clearTimeout(this.restTimer);
    this.restTimer = setTimeout(() => this.announce(), rest);
  }

  /** A timer would keep the film in memory until it fires. */
  close(): void {
    clearTimeout(this.restTimer);
  }

  /** Reading it subscribes to `markers`. */
  private get announced(): Summaries {
    this.markers.value;
    return this.summaries;
  }

  private endOfFirst([range]: TickRange[]): number {
    return range && range.first <= this.outline.first_tick ? range.last : this.outline.first_tick;
  }

  private keepPictures(loaded: LoadedChunk, replaced: LoadedChunk | undefined): void {
    const { index, lacks_pictures } = loaded.chunk;
    if (lacks_pictures) {
      // One that was filmed on its own may be there already.
      if (replaced?.chunk.complete === false) this.drop(index, replaced);
      return;
    }
    if (replaced?.chunk.complete === false) loaded.inheritImageBytes(replaced);
    this.chunks.set(index, loaded);
    this.bytes += loaded.bytes - (replaced?.bytes ?? 0);
    this.latestAssets = loaded.assets;
  }

  private learnFrom(loaded: LoadedChunk): void {
    for (const stage of loaded.chunk.stages) {
      for (const { id, name, layers } of stage.places) {
        const place = this.place(id);
        place.name = name;
        for (const layer of layers) {
          includeBox(place.extent, loaded.assets.layers.get(layer)?.box ?? emptyBox());
        }
      }
    }
    loaded.forEachPose((figure) => {
      const { role, id, look, x, y } = figure;
      const place = this.place(look.place);
      if (look.kind != null) place.automatic.learn(figure, loaded);
      include(place.extent, x, y, look.width, look.depth);
      if (role === "thing" && look.name !== null) this.thingNames.set(id, look.name);
      if (role !== "actor") return;
      place.largestActor = Math.max(place.largestActor, Math.min(look.width, look.depth));
      if (!this.actors.has(id)) this.actors.set(id, look);
    });
    for (const place of this.places.values()) {
      const bounds = loaded.placeAt(loaded.chunk.last, place.id)?.bounds;
      const size = place.automatic.fit(bounds, place.extent, [loaded, ...this.chunks.values()]);
      place.largestActor = Math.max(place.largestActor, size);
    }
  }

  private place(id: string): PlaceFacts {
    const place = this.places.get(id) ?? {
      id,
      name: id,
      extent: emptyBox(),
      largestActor: 0,
      automatic: new AutomaticLooks(),
    };
    this.places.set(id, place);
    return place;
  }

  private evict(current: number): void {
    if (this.bytes <= this.budget) return;
    const distance = (index: number) => Math.abs(index - current);
    for (const [index, loaded] of [...this.chunks].sort(([a], [b]) => distance(b) - distance(a))) {
      if (this.bytes <= this.budget || distance(index) <= 1) return;
      this.drop(index, loaded);
    }
  }

  private drop(index: number, loaded: LoadedChunk): void {
    this.chunks.delete(index);
    this.bytes -= loaded.bytes;
  }
}
