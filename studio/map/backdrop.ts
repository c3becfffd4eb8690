import type { Box, Stroke } from "../model/box";
import type { FilmPlace } from "../python/messages";
import { cleared, fillWith } from "../ui/canvas";
import { drawSprite, imagesDecoded } from "./images";
import { type Stage, toScreenOn, visibleBox } from "./stage";
import { paintTiles } from "./tiles";

const SMALLEST_TEXT = 5;
const GRID_PIXELS = 40;

/** Keeps the last backdrop as a picture, because from tick to tick it rarely changes. */
export class Backdrop {
  private readonly canvas = document.createElement("canvas");
  private painted = "";

  paint(stage: Stage, place: FilmPlace | undefined, bounds: Box): void {
    const { context, size, lens, theme } = stage;
    const wanted = JSON.stringify([
      place,
      size,
      lens,
      theme,
      context.canvas.width,
      imagesDecoded.value,
    ]);
    if (wanted !== this.painted) {
      paintPlace({ ...stage, context: cleared(this.canvas, size) }, place, bounds);
      this.painted = wanted;
    }
    context.save();
    context.resetTransform();
    context.drawImage(this.canvas, 0, 0);
    context.restore();
  }
}

function paintPlace(stage: Stage, place: FilmPlace | undefined, bounds: Box): void {
  const { context, theme, assets } = stage;
  if (place?.bounds || place?.background) {
    const area = place.bounds ? bounds : visibleBox(stage);
    fillWith(context, place.background, theme.surface);
    context.fillRect(
      ...screenBox(stage, area.left, area.top, area.right - area.left, area.bottom - area.top),
    );
  }
  if (!place?.layers.length && !place?.background) paintGrid(stage);
  for (const name of place?.layers ?? []) {
    for (const stroke of assets.layers.get(name)?.strokes ?? []) paintStroke(stage, stroke);
  }
}

/** Something to see movement against, where the program drew no ground. */
function paintGrid(stage: Stage): void {
  const { context, size, lens, theme } = stage;
  const least = GRID_PIXELS / lens.scale;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = ([1, 2, 5].find((each) => each * decade >= least) ?? 10) * decade;
  const seen = visibleBox(stage);
  const first = toScreenOn(
    stage,
    Math.ceil(seen.left / step) * step,
    Math.ceil(seen.top / step) * step,
  );
  const gap = Math.max(GRID_PIXELS, step * lens.scale);
  context.fillStyle = theme.line;
  for (let x = Math.max(0, first.x); x < size.width; x += gap)
    context.fillRect(Math.round(x), 0, 1, size.height);
  for (let y = Math.max(0, first.y); y < size.height; y += gap)
    context.fillRect(0, Math.round(y), size.width, 1);
}

function paintStroke(stage: Stage, stroke: Stroke): void {
  const { context, lens, theme, assets } = stage;
  switch (stroke.kind) {
    case "tiles":
      paintTiles(stage, stroke);
      break;
    case "wall": {
      const [from, to] = [
        toScreenOn(stage, stroke.x1, stroke.y1),
        toScreenOn(stage, stroke.x2, stroke.y2),
      ];
      fillWith(context, stroke.color, theme.muted);
      context.strokeStyle = context.fillStyle;
      context.lineWidth = Math.max(1, stroke.thickness * lens.scale);
      context.lineCap = "round";
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.lineTo(to.x, to.y);
      context.stroke();
      break;
    }
    case "rect":
      fillWith(context, stroke.color, theme.line);
      context.beginPath();
      context.roundRect(
        ...screenBox(stage, stroke.left, stroke.top, stroke.width, stroke.height),
        Math.max(0, stroke.radius * lens.scale),
      );
      context.fill();
      break;
    case "image":
      drawSprite(
        context,
        assets,
        stroke.sprite,
        ...screenBox(stage, stroke.left, stroke.top, stroke.width, stroke.height),
      );
      break;
    case "text": {
      const [at, height] = [toScreenOn(stage, stroke.x, stroke.y), stroke.size * lens.scale];
      if (height < SMALLEST_TEXT) break;
      fillWith(context, stroke.color, theme.muted);
      context.font = `500 ${height}px ${theme.font}`;
      context.textAlign = "center";
      context.textBaseline = "middle";
      context.fillText(stroke.text, at.x, at.y);
    }
  }
}

function screenBox(
  stage: Stage,
  left: number,
  top: number,
  width: number,
  height: number,
): [number, number, number, number] {
  const corner = toScreenOn(stage, left, top);
  return [corner.x, corner.y, width * stage.lens.scale, height * stage.lens.scale];
}
