import type { Viewing } from "../session/viewing";
import { theme } from "../ui/theme";
import type { CameraControl } from "./camera-control";
import type { MapPicture } from "./paint/painter";

/** The present values of the page's signals, for a painter, which reads none. */
export function pictureAt(viewing: Viewing, { camera }: CameraControl, tick: number): MapPicture {
  const { film, focus, trailTicks } = viewing;
  return {
    film,
    tick,
    place: focus.place.value,
    camera,
    theme: theme.value,
    actors: viewing.actorsById.value,
    trailTicks,
    selection: focus.selection.value,
  };
}
