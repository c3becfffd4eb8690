import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { useCanvas } from "../../ui/canvas";
import { useGestures } from "../../ui/gestures";
import { ZoomButtons } from "../../ui/zoom-buttons";
import { Choice } from "../panels/fields";
import type { Bench } from "../state/world-editor";
import { Sight } from "./camera-control";
import { Hand } from "./input";
import { EditorPainter } from "./painter";

const HELP = "The place. Arrow keys move the picked object, and Delete removes it.";

export function EditorMap({ bench }: { bench: Bench }) {
  const sight = useMemo(() => new Sight(bench), []);
  const hand = useMemo(() => new Hand(bench, sight), []);
  const painter = useMemo(() => new EditorPainter(bench, sight, hand), []);
  const canvas = useCanvas((context, size) => painter.paint(context, size));
  const { places } = bench.saved.value;
  const [adding, place] = [bench.adding.value, bench.place.value];
  useLayoutEffect(() => painter.start(), []);
  useGestures(canvas, {
    drag: (at, by) => hand.drag(at, by),
    tap: (at) => hand.tap(at),
    hover: (at) => hand.hover(at),
    pan: (by) => sight.pan(by),
    zoom: (at, factor) => {
      hand.letGo();
      sight.zoom(factor, at);
    },
  });
  useEffect(() => {
    if (adding === null) return;
    hand.moveCursor(sight.place.value?.spawn ?? [0, 0]);
    canvas.current?.focus();
  }, [adding === null]);

  return (
    <section class="map editor-map" aria-label="Map">
      <div class="bar">
        <h2>Map</h2>
        {places.length > 1 && (
          <div class="menu">
            <span aria-hidden="true">Place</span>
            <Choice
              label="Place"
              value={place}
              options={places.map(({ id, name }) => [id, name])}
              onChoose={(chosen) => bench.show(chosen)}
            />
          </div>
        )}
        <ZoomButtons view={sight} />
      </div>
      <div class="map-area">
        <canvas
          ref={canvas}
          class={adding ? "placing" : hand.hovered.value ? "pointing" : undefined}
          tabIndex={0}
          role="img"
          aria-label={HELP}
          onPointerUp={() => hand.release()}
          onPointerCancel={() => {
            hand.letGo();
            hand.release();
          }}
          onKeyDown={(event) => hand.press(event.key) && event.preventDefault()}
        />
        <Hint bench={bench} hand={hand} />
      </div>
    </section>
  );
}

function Hint({ bench, hand }: { bench: Bench; hand: Hand }) {
  const [adding, cursor] = [bench.adding.value, hand.cursor.value];
  const previewed = bench.objects.value.get(bench.previewed.value ?? "");
  return (
    <div class="map-hint" aria-live="polite">
      {adding && (
        <p>
          Click a tile for the new {adding.replaceAll("-", " ")}, or use the arrow keys and Enter.
          <span class="aside">{cursor?.join(", ")}</span>
        </p>
      )}
      {!adding && previewed && (
        <p>
          <span class="clip">Preview: {previewed.name} in its active finish</span>
          <button type="button" class="link" onClick={() => bench.show()}>
            End preview
          </button>
        </p>
      )}
    </div>
  );
}
