import { useComputed } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { comparison } from "../model/shelf";
import type { Viewing } from "../model/viewing";
import { useCanvas } from "../ui/canvas";
import { number } from "../ui/format";
import { useGestures } from "../ui/gestures";
import { IconButton } from "../ui/icon";
import { Traceback } from "../ui/traceback";
import { Camera } from "./camera";
import { figureAt } from "./figures";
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

/** Why the picture of a tick may not be what was recorded. */
function doubtAt(viewing: Viewing, tick: number): string | null {
  const stretch = viewing.stretchAt(tick);
  if (stretch?.status === "matches") return null;
  if (stretch)
    return `Diverged at tick ${number(stretch.first)}: this may not be what was recorded`;
  return viewing.verification.verdict.value === null ? "Not yet checked" : "Not checked";
}

function describeGhosts(tick: number): string | null {
  const other = comparison.value?.other;
  const viewing = other?.viewing.value;
  if (!other || !viewing?.verification.draws.value) return null;
  const { first, last } = viewing.playhead;
  if (tick < first || tick > last) return `${other.source.name} does not have this tick`;
  const doubt = doubtAt(viewing, tick);
  return `Ghosts: where ${other.source.name} differs${doubt ? `. ${doubt}` : ""}`;
}

function MapNotices({ viewing }: { viewing: Viewing }) {
  const { film, focus, playhead } = viewing;
  const doubt = useComputed(() => doubtAt(viewing, playhead.tick.value)).value;
  const differs = useComputed(
    () => viewing.stretchAt(playhead.tick.value)?.status === "differs",
  ).value;
  const ghosts = useComputed(() => describeGhosts(playhead.tick.value)).value;
  const missing = useComputed(() => {
    const tick = playhead.tick.value;
    if (film.chunkAt(tick)) return film.places.size === 0 ? "Nothing has been drawn yet." : null;
    if (viewing.isComing(tick)) return "Replaying up to this tick…";
    return "The program does not get as far as this tick. Go back to see the map.";
  }).value;
  const away = useComputed(() => {
    const id = focus.following.value;
    const isAway = id !== null && film.chunkAt(playhead.tick.value) && !focus.followed.value;
    return isAway ? `${viewing.nameOf(id)} is not on the map at this tick` : null;
  }).value;
  const problem = film.problem.value;

  return (
    <>
      {missing && <p class="map-empty">{missing}</p>}
      <div class="map-notices">
        {doubt && <p class={`pill ${differs ? "bad" : "warn"}`}>{doubt}</p>}
        {ghosts && <p class="pill">{ghosts}</p>}
        {away && <p class="pill">{away}</p>}
        {problem && (
          <details class="pill warn">
            <summary>
              draw() raised at tick {number(problem.tick)}; the verdict is not affected
            </summary>
            <Traceback text={problem.traceback} />
          </details>
        )}
      </div>
    </>
  );
}
