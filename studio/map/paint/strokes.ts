import type { Stroke } from "../../film/box";
import type { Size } from "../../math/geometry";
import type { FilmImage } from "../../python/messages";
import { fillWith } from "../../ui/painting";
import { drawSprite } from "./images";
import { paintTiles } from "./tiles";
import { toScreenOn, type Viewport } from "./viewport";

const SMALLEST_TEXT = 5;

export function paintStroke(viewport: Viewport, stroke: Stroke): void {
  const { context, camera, theme } = viewport;
  switch (stroke.kind) {
    case "tiles":
      paintTiles(viewport, stroke);
      break;
    case "wall": {
      const from = toScreenOn(viewport, stroke.x1, stroke.y1);
      const to = toScreenOn(viewport, stroke.x2, stroke.y2);
      fillWith(context, stroke.color, theme.muted);
      context.strokeStyle = context.fillStyle;
      context.lineWidth = Math.max(1, stroke.thickness * camera.scale);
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
      context.roundRect(...screenBox(viewport, stroke), Math.max(0, stroke.radius * camera.scale));
      context.fill();
      break;
    case "image":
      paintImage(viewport, stroke);
      break;
    case "text": {
      const [at, height] = [toScreenOn(viewport, stroke.x, stroke.y), stroke.size * camera.scale];
      if (height < SMALLEST_TEXT) break;
      fillWith(context, stroke.color, theme.muted);
      context.font = `500 ${height}px ${theme.font}`;
      context.textAlign = "center";
      context.textBaseline = "middle";
      context.fillText(stroke.text, at.x, at.y);
    }
  }
}

function paintImage(viewport: Viewport, image: FilmImage): void {
  const { context, assets } = viewport;
  const [left, top, width, height] = screenBox(viewport, image);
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
  viewport: Viewport,
  { left, top, width, height }: Size & { left: number; top: number },
): [number, number, number, number] {
  const corner = toScreenOn(viewport, left, top);
  return [corner.x, corner.y, width * viewport.camera.scale, height * viewport.camera.scale];
}
