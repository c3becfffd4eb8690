import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { picking } from "../map/picking";
import type { Viewing } from "../session/viewing";
import { useCanvas } from "../ui/canvas";
import { useGestures } from "../ui/gestures";
import { Orbit } from "./orbit";
import { WorldPainter } from "./painter";

const NO_WEBGL = "The world view needs WebGL, which this browser does not offer.";
const LOST = "The browser took back the world view's graphics. Show it again to retry.";

interface Props {
  viewing: Viewing;
  /** The panel's zoom buttons steer the orbit, and the map stays until there is one. */
  onReady(orbit: Orbit): void;
  onFailure(reason: string): void;
}

export default function WorldView({ viewing, onReady, onFailure }: Props) {
  const orbit = useMemo(() => new Orbit(viewing), []);
  const painter = useMemo(() => {
    const context = document.createElement("canvas").getContext("webgl2", { alpha: false });
    return context && new WorldPainter(context, viewing, orbit, () => onFailure(LOST));
  }, []);
  useLayoutEffect(() => {
    if (painter) onReady(orbit);
    else onFailure(NO_WEBGL);
    return () => painter?.dispose();
  }, []);
  return painter && <WorldCanvas viewing={viewing} orbit={orbit} painter={painter} />;
}

function WorldCanvas(props: { viewing: Viewing; orbit: Orbit; painter: WorldPainter }) {
  const { viewing, orbit, painter } = props;
  const { focus } = viewing;
  const canvas = useCanvas((context, size) => painter.paint(context, size));
  const hasShift = useRef(false);
  useGestures(canvas, {
    ...picking(canvas, painter, focus),
    drag: (_, by) => (hasShift.current ? orbit.pan(by) : orbit.turn(by)),
    pan: (by) => focus.following.value === null && orbit.pan(by),
    zoom: (_, factor) => orbit.zoom(factor),
  });
  return (
    <canvas
      ref={canvas}
      role="img"
      aria-label="The world at the current tick"
      onPointerDown={(event) => (hasShift.current = event.shiftKey)}
    />
  );
}
