import { signal } from "@preact/signals";
import type { Assets } from "../model/chunk";
import type { SpriteRef } from "../python/messages";

/** Counts up as images finish decoding. */
export const imagesDecoded = signal(0);
const bitmaps = new WeakMap<Blob, ImageBitmap | null>();

/** Draws a sprite, or returns false if it is still decoding or is no image. */
export function drawSprite(
  context: CanvasRenderingContext2D,
  assets: Assets,
  sprite: SpriteRef,
  ...box: [left: number, top: number, width: number, height: number]
): boolean {
  const bitmap = bitmapOf(assets.images.get(sprite.image));
  if (!bitmap) return false;
  const [left, top, width, height] = sprite.area ?? [0, 0, bitmap.width, bitmap.height];
  // Pixel art stays crisp when it is enlarged.
  context.imageSmoothingEnabled = box[2] * context.getTransform().a < width;
  context.drawImage(bitmap, left, top, width, height, ...box);
  return true;
}

function bitmapOf(image: Blob | undefined): ImageBitmap | null {
  if (!image) return null;
  if (!bitmaps.has(image)) {
    bitmaps.set(image, null);
    createImageBitmap(image).then(
      (bitmap) => {
        bitmaps.set(image, bitmap);
        imagesDecoded.value++;
      },
      () => console.warn("A sprite is not an image that this browser can read."),
    );
  }
  return bitmaps.get(image) ?? null;
}
