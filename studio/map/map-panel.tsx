import { useMemo } from "preact/hooks";
import type { Viewing } from "../model/viewing";
import { useCanvas } from "../ui/canvas";
import { useGestures } from "../ui/gestures";
import { IconButton } from "../ui/icon";
import { Camera } from "./camera";
import { figureAt } from "./figures";
import { MapFooter, MapNotices } from "./notices";
import { MapPainter } from "./painter";

const ZOOM_STEP = 1.5;
// A menu of more actors than this is no use, and the list of actors offers them all.
const MOST_CHOICES = 200;

export function MapPanel({ viewing }: { viewing: Viewing }) {
  const { focus } = viewing;
  const camera = useMemo(() => new Camera(viewing), []);
  const painter = useMemo(() => new MapPainter(viewing, camera), []);
  const canvas = useCanvas((context, size) => painter.paint(context, size));
  useGestures(canvas, {
    drag: (_, by) => camera.pan(by),
    pan: (by) => focus.following.value === null && camera.pan(by),
    zoom: (at, factor) => camera.zoom(factor, at),
    tap: (at) => {
      const figure = figureAt(painter.placed, at)?.figure;
      focus.selection.value = figure ? { role: figure.role, id: figure.id } : null;
    },
    hover: (at) =>
      canvas.current?.classList.toggle("pointing", !!at && !!figureAt(painter.placed, at)),
  });

  return (
    <section class="map" aria-label="Map">
      <div class="bar">
        <h2>Map</h2>
        <PlaceMenu viewing={viewing} />
        <FollowMenu viewing={viewing} />
        <IconButton icon="minus" label="Zoom out" onClick={() => camera.zoom(1 / ZOOM_STEP)} />
        <IconButton icon="plus" label="Zoom in" onClick={() => camera.zoom(ZOOM_STEP)} />
        <IconButton icon="fit" label="Fit" onClick={() => camera.fit()} />
      </div>
      <div class="map-area">
        <canvas ref={canvas} role="img" aria-label="The place at the current tick" />
        <MapNotices viewing={viewing} />
      </div>
      <MapFooter viewing={viewing} />
    </section>
  );
}

function PlaceMenu({ viewing: { film, focus } }: { viewing: Viewing }) {
  film.markers.value;
  const place = focus.place.value;
  if (film.places.size < 2) return null;
  return (
    <label class="menu">
      <span>Place</span>
      <select
        aria-label="Place"
        value={place ?? ""}
        onChange={(event) => focus.showPlace(event.currentTarget.value)}
      >
        {[...film.places.values()].map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function FollowMenu({ viewing: { cast, focus } }: { viewing: Viewing }) {
  const following = focus.following.value;
  const actors = [...cast.value.values()].filter(
    (actor, index) => actor.isDrawn && (index < MOST_CHOICES || actor.id === following),
  );
  if (actors.length === 0) return null;
  const onChange = ({ currentTarget }: { currentTarget: HTMLSelectElement }) => {
    const actor = actors[currentTarget.selectedIndex - 1];
    if (actor) focus.follow(actor.id);
    else focus.stopFollowing();
  };
  return (
    <label class="menu">
      <span>Follow</span>
      <select aria-label="Follow" value={following ?? ""} onChange={onChange}>
        <option value="">No one</option>
        {actors.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
