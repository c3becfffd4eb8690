import type { Stroke } from "../../film/box";
import type { FilmImage } from "../../python/messages";
import { fillWith } from "../../ui/canvas";
import { drawSprite } from "./images";
import { paintTiles } from "./tiles";
import { type Stage, toScreenOn } from "./viewport";

const SMALLEST_TEXT = 5;

export function paintStroke(stage: Stage, stroke: Stroke): void {
  const { context, lens, theme } = stage;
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
      paintImage(stage, stroke);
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

function paintImage(stage: Stage, image: FilmImage): void {
  const { context, assets } = stage;
  const [left, top, width, height] = screenBox(
    stage,
    image.left,
    image.top,
    image.width,
    image.height,
  );
  context.globalAlpha = image.opacity;
  if (image.rotation) {
    context.save();
    context.translate(left + width / 2, top + height / 2);
    context.rotate(image.rotation);
    drawSprite(context, assets, image.sprite, -width / 2, -height / 2, width, height);
    context.restore();
  } else {
    drawSprite(context, assets, image.sprite, left, top, width, height);
  }
  context.globalAlpha = 1;
}

export function screenBox(
  stage: Stage,
  left: number,
  top: number,
  width: number,
  height: number,
): [number, number, number, number] {
  const corner = toScreenOn(stage, left, top);
  return [corner.x, corner.y, width * stage.lens.scale, height * stage.lens.scale];
}
