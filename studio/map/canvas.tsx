import { useMemo } from "preact/hooks";
import type { Film } from "../film/film";
import { comparison } from "../session/open-reel";
import type { Viewing } from "../session/viewing";
import { useCanvas } from "../ui/canvas";
import { useGestures } from "../ui/gestures";
import type { CameraControl } from "./camera-control";
import { MapPainter } from "./paint/painter";
import { picking } from "./picking";
import { pictureAt } from "./picture";

/** The map at the playhead. */
export function MapCanvas({ viewing, control }: { viewing: Viewing; control: CameraControl }) {
  const { playhead, focus } = viewing;
  const painter = useMemo(() => new MapPainter(), []);
  const canvas = useCanvas((context, size) => {
    const tick = playhead.tick.value;
    control.size = size;
    return painter.paint(context, size, {
      ...pictureAt(viewing, control, tick),
      ghosts: comparedFilmAt(tick),
    });
  });
  useGestures(canvas, {
    ...picking(canvas, painter, focus),
    drag: (_, by) => control.pan(by),
    pan: (by) => focus.following.value === null && control.pan(by),
    zoom: (at, factor) => control.zoom(factor, at),
  });
  return <canvas ref={canvas} role="img" aria-label="The place at the current tick" />;
}

function comparedFilmAt(tick: number): Film | undefined {
  const other = comparison.value?.other.viewing.value;
  return other && other.playhead.first <= tick && tick <= other.playhead.last
    ? other.film
    : undefined;
}
