import { useMemo } from "preact/hooks";
import type { Size } from "../math/geometry";
import type { Viewing } from "../session/viewing";
import { useCanvas } from "../ui/canvas";
import { strokeWith } from "../ui/painting";
import { isShot } from "./clips";
import type { ClipDecoder } from "./decoder";
import { isPictureOf } from "./decoder";
import type { ScreenFilming } from "./filming";

interface ScreenCanvasProps {
  viewing: Viewing;
  filming: ScreenFilming;
  decoder: ClipDecoder;
}

/** The screen at the playhead. It keeps the last picture until the next is decoded. */
export function ScreenCanvas({ viewing, filming: { clips, stills }, decoder }: ScreenCanvasProps) {
  const { playhead, controls } = viewing;
  const last = useMemo(() => ({ tick: 0, direction: 1 }), []);

  const canvas = useCanvas((context, size) => {
    const tick = playhead.tick.value;
    const shot = clips.at(tick);
    last.direction = Math.sign(tick - last.tick) || last.direction;
    last.tick = tick;
    let source = "none";
    if (isShot(shot)) {
      const { direction } = last;
      const picture = decoder.pictureOf(shot, direction, clips.beside(shot.clip, direction));
      const still = stills.latest.value;
      const isStill = still?.digest === shot.digest;
      const isExact = isPictureOf(shot, picture);
      source = isStill ? "still" : isExact ? "video" : "earlier";
      const image = isStill ? still.image : picture?.frame;
      const { width = 1, height = 1 } = (isStill ? shot : (picture ?? shot)).clip;
      if (image) paintPicture(context, size, image, { width, height }, controls?.pointerAt(tick));
    }
    context.canvas.ariaBusy = String(source === "earlier" || typeof shot === "number");
    Object.assign(context.canvas.dataset, { tick, source });
  });
  return <canvas ref={canvas} role="img" aria-label="The replay's screen at the current tick" />;
}

function paintPicture(
  context: CanvasRenderingContext2D,
  room: Size,
  image: VideoFrame | ImageBitmap,
  screen: Size,
  pointer?: { x: number; y: number; isDown: boolean } | null,
): void {
  const ratio = context.getTransform().a;
  const fitting = ratio * Math.min(room.width / screen.width, room.height / screen.height);
  // A whole factor keeps every pixel square and sharp, and is worth a little room.
  const isWhole = Math.floor(fitting) >= 0.75 * fitting;
  const scale = (isWhole ? Math.floor(fitting) : fitting) / ratio;
  const [width, height] = [screen.width, screen.height].map(
    (side) => Math.round(side * scale * ratio) / ratio,
  ) as [number, number];
  const centred = (spare: number) => Math.round((spare * ratio) / 2) / ratio;
  context.translate(centred(room.width - width), centred(room.height - height));
  context.imageSmoothingEnabled = !isWhole && fitting < 2;
  context.imageSmoothingQuality = fitting < 0.5 ? "medium" : "low";
  context.drawImage(image, 0, 0, width, height);
  if (!pointer) return;
  const ring = new Path2D();
  ring.arc(pointer.x * scale, pointer.y * scale, pointer.isDown ? 11 : 6, 0, 2 * Math.PI);
  // Two colours, so that it shows on any picture.
  strokeWith(context, "#000000b0", 4, ring);
  strokeWith(context, "#fff", 2, ring);
  context.fillStyle = "#ffffff80";
  if (pointer.isDown) context.fill(ring);
}
