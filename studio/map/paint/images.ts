import type { Assets } from "../../film/chunk";
import type { SpriteRef } from "../../python/messages";
import type { Context2D, Unfinished } from "../../ui/painting";
import { scratch } from "./scratch";

// Browsers refuse a canvas with a longer side.
const LONGEST_SIDE = 16384;
// A program may paint another picture on each tick, so only this many of their pixels stay decoded.
const MOST_PICTURE_PIXELS = 16 * 2 ** 20;
const SMALLEST_PICTURE_PIXELS = 128 * 128;

/** Counts up as images finish decoding, or fail to. */
export let imagesDecoded = 0;
/** Counts up whenever an image is wanted that is still decoding. */
export let imagesMissed = 0;

interface SpriteSheet {
  isDecoding: boolean;
  bitmap: ImageBitmap | null;
  cuts: Map<string, ImageBitmap | null>;
}

const sheets = new WeakMap<Blob, SpriteSheet>();
const cuts = new WeakMap<SpriteRef, ImageBitmap>();
const decoding = new Set<Promise<unknown>>();
/** The one that was wanted longest ago comes first. */
const pictures = new Set<Blob>();

/** Resolves when the next image has been decoded. Null if none is under way. */
export function nextDecoded(): Unfinished {
  return decoding.size > 0 ? Promise.race(decoding) : null;
}

/** Draws a sprite, or returns false if it is still decoding or is no image. */
export function drawSprite(
  context: Context2D,
  assets: Assets,
  sprite: SpriteRef,
  ...box: [left: number, top: number, width: number, height: number]
): boolean {
  const bitmap = bitmapOf(assets, sprite);
  if (!bitmap) return false;
  const { a, b } = context.getTransform();
  smoothFor(context, (Math.abs(box[2]) * Math.hypot(a, b)) / bitmap.width);
  context.drawImage(bitmap, ...box);
  return true;
}

/** Pixel art stays crisp when it is enlarged. Below a half, the quick filter would skip pixels. */
export function smoothFor(context: CanvasImageSmoothing, enlargement: number): void {
  context.imageSmoothingEnabled = enlargement < 0.999;
  context.imageSmoothingQuality = enlargement < 0.5 ? "medium" : "low";
}

/** Starts to decode the image, if that is still to do. */
export function isDecoding(assets: Assets, image: string): boolean {
  return sheetOf(assets, image)?.isDecoding ?? false;
}

/** Starts to decode the images, and says whether all are done. Older ones make room for them. */
export function arePicturesReady(assets: Assets, names: string[]): boolean {
  const wanted = new Set(names.flatMap((name) => assets.images.get(name) ?? []));
  for (const image of wanted) {
    pictures.delete(image);
    pictures.add(image);
  }
  let pixels = 0;
  for (const image of [...pictures].reverse()) {
    const bitmap = sheets.get(image)?.bitmap;
    pixels += Math.max(SMALLEST_PICTURE_PIXELS, bitmap ? bitmap.width * bitmap.height : 0);
    if (pixels <= MOST_PICTURE_PIXELS || wanted.has(image)) continue;
    pictures.delete(image);
    sheets.delete(image);
    bitmap?.close();
  }
  return names.filter((name) => isDecoding(assets, name)).length === 0;
}

/** In pixels, as the sprite is shown. Null if it is still decoding or is no image. */
export function sizeOf(assets: Assets, sprite: SpriteRef): [width: number, height: number] | null {
  const bitmap = sheetOf(assets, sprite.image)?.bitmap;
  if (!bitmap) return null;
  const [, , width, height] = sprite.area ?? [0, 0, bitmap.width, bitmap.height];
  if (Math.min(width, height) < 1 || Math.max(width, height) > LONGEST_SIDE) return null;
  return sprite.transpose ? [height, width] : [width, height];
}

/** The sprite cut from its sheet, flipped, and without its transparent colour. */
export function pixelsOf(assets: Assets, sprite: SpriteRef): ImageData | null {
  const [bitmap, size] = [sheetOf(assets, sprite.image)?.bitmap, sizeOf(assets, sprite)];
  if (!bitmap || !size) return null;
  const [width, height] = size;
  const context = scratch(width, height);
  if (sprite.flip_x) context.transform(-1, 0, 0, 1, width, 0);
  if (sprite.flip_y) context.transform(1, 0, 0, -1, 0, height);
  if (sprite.transpose) context.transform(0, 1, 1, 0, 0, 0);
  const [left, top] = sprite.area ?? [0, 0];
  context.imageSmoothingEnabled = false;
  context.drawImage(bitmap, -left, -top);
  const pixels = context.getImageData(0, 0, width, height);
  if (sprite.transparent) keyOut(pixels, sprite.transparent);
  return pixels;
}

function keyOut({ data }: ImageData, color: string): void {
  const [red, green, blue] = [1, 3, 5].map((at) => Number.parseInt(color.slice(at, at + 2), 16));
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] === red && data[at + 1] === green && data[at + 2] === blue) data[at + 3] = 0;
  }
}

/** Each sprite gets a bitmap of its own, so that smoothing cannot reach its sheet's neighbours. */
function bitmapOf(assets: Assets, sprite: SpriteRef): ImageBitmap | null {
  const known = cuts.get(sprite);
  if (known) return known;
  const sheet = sheetOf(assets, sprite.image);
  if (!sheet?.bitmap) return null;
  const { area, flip_x, flip_y, transpose, transparent } = sprite;
  if (!(area || flip_x || flip_y || transpose || transparent)) return sheet.bitmap;
  const key = JSON.stringify(sprite);
  if (!sheet.cuts.has(key)) {
    const pixels = pixelsOf(assets, sprite);
    sheet.cuts.set(key, pixels && toBitmap(pixels));
  }
  const cut = sheet.cuts.get(key) ?? null;
  if (cut) cuts.set(sprite, cut);
  return cut;
}

export function toBitmap(pixels: ImageData): ImageBitmap {
  const context = scratch(pixels.width, pixels.height);
  context.putImageData(pixels, 0, 0);
  return context.canvas.transferToImageBitmap();
}

function sheetOf(assets: Assets, name: string): SpriteSheet | null {
  const image = assets.images.get(name);
  if (!image) return null;
  const known = sheets.get(image);
  if (known?.isDecoding !== false) imagesMissed++;
  if (known) return known;
  const sheet: SpriteSheet = { isDecoding: true, bitmap: null, cuts: new Map() };
  sheets.set(image, sheet);
  // A colour profile would shift the pixels away from the transparent colour.
  const decoded = createImageBitmap(image, { colorSpaceConversion: "none" })
    .then((bitmap) => {
      sheet.bitmap = bitmap;
    })
    .catch(() => console.warn("A sprite is not an image that this browser can read."))
    .finally(() => {
      sheet.isDecoding = false;
      imagesDecoded++;
      decoding.delete(decoded);
    });
  decoding.add(decoded);
  return sheet;
}
