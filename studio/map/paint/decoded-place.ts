import { type Assets, picturesIn } from "../../film/chunk";
import type { FilmPlace } from "../../python/messages";
import { arePicturesReady } from "./images";

export interface Staged {
  place: FilmPlace | undefined;
  assets: Assets;
}

/** The choice of a backdrop to paint. The last one stays until a newer one's pictures are decoded. */
export class DecodedPlace {
  private shown: Staged | null = null;
  private decoding: Staged | null = null;

  nearest(place: FilmPlace | undefined, assets: Assets): Staged {
    const wanted = { place, assets };
    // One is decoded at a time, and then shown, or a fast playhead would outrun them all.
    if (this.decoding && isReady(this.decoding))
      [this.shown, this.decoding] = [this.decoding, null];
    const held = this.shown ?? this.decoding;
    if (held?.place?.id !== place?.id) [this.shown, this.decoding] = [null, null];
    if (!this.decoding) {
      if (isReady(wanted)) this.shown = wanted;
      else this.decoding = wanted;
    }
    // Until the first is ready, the place is bare.
    return this.shown ?? { place: place && { ...place, layers: [] }, assets };
  }
}

function picturesOf(place: FilmPlace | undefined, assets: Assets): string[] {
  const layers = place?.layers.map((name) => assets.layers.get(name)) ?? [];
  return [...new Set(picturesIn(layers).map(({ sprite }) => sprite.image))];
}

function isReady({ place, assets }: Staged): boolean {
  return arePicturesReady(assets, picturesOf(place, assets));
}
