// Pixels here are words of red, green, blue and alpha from the lowest byte up, as in an ImageData.
// Their colours are multiplied by their alpha, so that averaging and covering are plain sums.
import type { Box } from "../../film/box";
import { PAGE_PIXELS } from "./pages";

/** A tile at the scale of one level, placed in pixels from the corner of its cell. */
export interface Stamp {
  left: number;
  top: number;
  width: number;
  height: number;
  pixels: Int32Array;
}

// Keeps a rounding error from adding a row of empty pixels.
const SLACK = 1e-6;

/** Scales `image` into `box`. Each pixel is the average of all that it covers. */
export function stampOf(image: ImageData, box: Box, opacity: number): Stamp {
  const [left, top] = [Math.floor(box.left + SLACK), Math.floor(box.top + SLACK)];
  const width = Math.max(0, Math.ceil(box.right - SLACK) - left);
  const height = Math.max(0, Math.ceil(box.bottom - SLACK) - top);
  const across = image.width / (box.right - box.left);
  const down = image.height / (box.bottom - box.top);
  const pixels = new Int32Array(width * height);
  for (let row = 0; row < height; row++) {
    const y = (top + row - box.top) * down;
    for (let column = 0; column < width; column++) {
      const x = (left + column - box.left) * across;
      pixels[row * width + column] = average(image, x, y, across, down, opacity);
    }
  }
  return { left, top, width, height, pixels };
}

function average(
  image: ImageData,
  x: number,
  y: number,
  across: number,
  down: number,
  opacity: number,
): number {
  const { data, width, height } = image;
  const [right, bottom] = [Math.min(width, x + across), Math.min(height, y + down)];
  let red = 0;
  let green = 0;
  let blue = 0;
  let alpha = 0;
  for (let row = Math.max(0, Math.floor(y)); row < bottom; row++) {
    const rowShare = Math.min(row + 1, bottom) - Math.max(row, y);
    for (let column = Math.max(0, Math.floor(x)); column < right; column++) {
      const share = rowShare * (Math.min(column + 1, right) - Math.max(column, x));
      const at = 4 * (row * width + column);
      const weight = (share * (data[at + 3] as number)) / 255;
      red += weight * (data[at] as number);
      green += weight * (data[at + 1] as number);
      blue += weight * (data[at + 2] as number);
      alpha += weight * 255;
    }
  }
  const scale = opacity / (across * down);
  return pack(red * scale, green * scale, blue * scale, alpha * scale);
}

function pack(red: number, green: number, blue: number, alpha: number): number {
  return (red + 0.5) | ((green + 0.5) << 8) | ((blue + 0.5) << 16) | ((alpha + 0.5) << 24);
}

/** Covers a page with a stamp whose cell has its corner at (x, y). */
export function press(page: Int32Array, stamp: Stamp, x: number, y: number): void {
  const { width, height, pixels } = stamp;
  const left = x + stamp.left;
  const top = y + stamp.top;
  const firstColumn = Math.max(0, -left);
  const endColumn = Math.min(width, PAGE_PIXELS - left);
  const endRow = Math.min(height, PAGE_PIXELS - top);
  for (let row = Math.max(0, -top); row < endRow; row++) {
    const from = row * width;
    const to = (top + row) * PAGE_PIXELS + left;
    for (let column = firstColumn; column < endColumn; column++) {
      const pixel = pixels[from + column] as number;
      if (pixel >>> 24 === 255) page[to + column] = pixel;
      else if (pixel !== 0) page[to + column] = cover(page[to + column] as number, pixel);
    }
  }
}

function cover(below: number, above: number): number {
  const through = 256 - (above >>> 24);
  // Two channels at a time, with a byte of room between them.
  const redAndBlue = (Math.imul(below & 0xff00ff, through) >>> 8) & 0xff00ff;
  const greenAndAlpha = Math.imul((below >>> 8) & 0xff00ff, through) & 0xff00ff00;
  return (above + redAndBlue + greenAndAlpha) | 0;
}

/** Divides the alpha out again, in place, as an ImageData wants it. */
export function toImageData(page: Int32Array<ArrayBuffer>): ImageData {
  for (let at = 0; at < page.length; at++) {
    const pixel = page[at] as number;
    const alpha = pixel >>> 24;
    if (alpha === 0 || alpha === 255) continue;
    const scale = 255 / alpha;
    const red = (pixel & 255) * scale;
    const green = ((pixel >> 8) & 255) * scale;
    const blue = ((pixel >> 16) & 255) * scale;
    page[at] = pack(red, green, blue, alpha);
  }
  return new ImageData(new Uint8ClampedArray(page.buffer), PAGE_PIXELS);
}
