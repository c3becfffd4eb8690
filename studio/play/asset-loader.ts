import { signal } from "@preact/signals";
import { boxOfStrokes, type Stroke } from "../film/box";
import { noAssets } from "../film/chunk";
import type { FeedFrame, FilmPlace } from "../python/messages";

const RETRY_MS = 2000;

/** The loader of the assets that frames name. A place is shown once its backdrop is whole. */
export class AssetLoader {
  readonly assets = noAssets();
  readonly place = signal<FilmPlace | null>(null);
  /** Counts up as the figures' images arrive. */
  readonly arrivals = signal(0);
  readonly hasFailed = signal(false);
  private wanted: FilmPlace | null = null;
  private readonly wantedImages = new Set<string>();
  private readonly underway = new Map<string, Promise<ArrayBuffer>>();
  private retry?: ReturnType<typeof setTimeout>;
  private isClosed = false;

  constructor(private readonly fetchAsset: (name: string) => Promise<ArrayBuffer>) {}

  /** Fetches what a frame names. A whole frame names anew all that is needed. */
  load({ whole, place, looks = [] }: FeedFrame): void {
    if (whole) this.wantedImages.clear();
    if (place) {
      this.wanted = place;
      if (this.place.value?.id !== place.id) this.place.value = null;
      this.attempt(this.loadPlace(place));
    }
    for (const { sprite } of looks) {
      if (!sprite || this.wantedImages.has(sprite.image)) continue;
      this.wantedImages.add(sprite.image);
      this.attempt(this.loadSprite(sprite.image));
    }
  }

  close(): void {
    this.isClosed = true;
    clearTimeout(this.retry);
  }

  private attempt(loading: Promise<unknown>): void {
    loading.catch(() => {
      if (this.isClosed) return;
      this.hasFailed.value = true;
      clearTimeout(this.retry);
      this.retry = setTimeout(() => this.attempt(this.loadAll()), RETRY_MS);
    });
  }

  private async loadAll(): Promise<void> {
    const sprites = [...this.wantedImages].map((name) => this.loadSprite(name));
    await Promise.all([this.wanted && this.loadPlace(this.wanted), ...sprites]);
    this.hasFailed.value = false;
  }

  private async loadPlace(place: FilmPlace): Promise<void> {
    const layers = await Promise.all(place.layers.map((name) => this.loadLayer(name)));
    if (place !== this.wanted) return;
    // Each light that goes on makes another layer, and they must not pile up.
    this.assets.layers = new Map(layers);
    this.place.value = place;
  }

  private async loadLayer(name: string) {
    const known = this.assets.layers.get(name);
    if (known) return [name, known] as const;
    const strokes: Stroke[] = JSON.parse(new TextDecoder().decode(await this.bytesOf(name)));
    const images = new Set(strokes.flatMap(imagesIn));
    const grids = strokes.flatMap((stroke) => (stroke.kind === "tiles" ? [stroke.grid] : []));
    await Promise.all([
      ...[...images].map((image) => this.loadImage(image)),
      ...grids.map((grid) => this.loadGrid(grid)),
    ]);
    return [name, { strokes, box: boxOfStrokes(strokes) }] as const;
  }

  private async loadSprite(image: string): Promise<void> {
    await this.loadImage(image);
    this.arrivals.value++;
  }

  private async loadImage(name: string): Promise<void> {
    const { images } = this.assets;
    if (images.has(name)) return;
    const bytes = await this.bytesOf(name);
    // Another Blob of the same image would be decoded again.
    if (!images.has(name)) images.set(name, new Blob([bytes]));
  }

  private async loadGrid(name: string): Promise<void> {
    if (!this.assets.grids.has(name)) this.assets.grids.set(name, await this.bytesOf(name));
  }

  private bytesOf(name: string): Promise<ArrayBuffer> {
    const bytes =
      this.underway.get(name) ?? this.fetchAsset(name).finally(() => this.underway.delete(name));
    this.underway.set(name, bytes);
    return bytes;
  }
}

function imagesIn(stroke: Stroke): string[] {
  if (stroke.kind === "image") return [stroke.sprite.image];
  if (stroke.kind !== "tiles") return [];
  return stroke.palette.flatMap(({ sprite }) => (sprite ? [sprite.image] : []));
}
