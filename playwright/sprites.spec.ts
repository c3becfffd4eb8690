import { expect, type Studio, test } from "./support/studio";

const NAMES = {
  "255,0,0": "R",
  "0,255,0": "G",
  "0,0,255": "B",
  "255,0,255": "M",
  "102,0,0": "r",
  "0,102,0": "g",
  "0,0,102": "b",
  "102,0,102": "m",
  "0,0,0": ".",
};

/** The colours at points of the place, which is 8 by 4 and all that is painted solid. */
async function colorsAt(studio: Studio, points: number[][]) {
  await studio.picture();
  const colors = await studio.map.locator("canvas").evaluate((canvas: HTMLCanvasElement, spots) => {
    const context = canvas.getContext("2d");
    const middle = context.getImageData(0, canvas.height / 2, canvas.width, 1).data;
    const left = middle.findIndex((value, at) => at % 4 === 3 && value > 127) >> 2;
    const scale = (canvas.width - 2 * left) / 8;
    return spots.map(([x, y]) => {
      const pixel = context.getImageData(
        left + x * scale,
        canvas.height / 2 + (y - 2) * scale,
        1,
        1,
      );
      return pixel.data.slice(0, 3).join();
    });
  }, points);
  return colors.map((color) => NAMES[color] ?? `(${color})`).join("");
}

/** Two points in each of the first seven cells of a row. */
const halves = (y: number) => Array.from({ length: 14 }, (_, at) => [(at + 0.5) / 2, y]);

test("sprites flip, fade, turn and overlap alike on small and large grids", async ({
  studio,
  page,
}) => {
  await studio.open("mosaic.reel");
  for (const place of ["small", "large"]) {
    await page.getByLabel("Place", { exact: true }).selectOption(place);
    const picture = () =>
      Promise.all([0.25, 0.75, 1.25, 1.75].map((y) => colorsAt(studio, halves(y))));
    await expect.poll(picture).toEqual([
      // Plain, flipped in x, flipped in y, transposed and flipped, keyed, and an oversize tile.
      "RG" + "GR" + "BM" + "BR" + "RG" + "RRGG",
      "BM" + "MB" + "RG" + "MG" + "B." + "RRGG",
      // A faded tile, a faded image, a turned image, and a flipped and keyed thing.
      "rg" + "rg" + "BR" + "B." + ".." + "BBMM",
      "bm" + "bm" + "MG" + "RG" + ".." + "BBMM",
    ]);

    // Every pixel along a row of reduced tiles: a seam would be dark, and the sheet is yellow.
    const line = Array.from({ length: 1360 }, (_, at) => [0.1 + at / 200, 2.5]);
    await expect.poll(() => colorsAt(studio, line)).toMatch(/^B+$/);
  }
});
