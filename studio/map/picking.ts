import type { RefObject } from "preact";
import type { Point } from "../math/geometry";
import type { Focus } from "../session/focus";
import { figureAt, type Placed } from "./paint/figures";

/** The gestures that point at a painted figure and select it, on the map or in the world view. */
export function picking(
  canvas: RefObject<HTMLElement | null>,
  painter: { placed: Placed[] },
  focus: Focus,
) {
  return {
    tap(at: Point) {
      const figure = figureAt(painter.placed, at)?.figure;
      focus.selection.value = figure ? { role: figure.role, id: figure.id } : null;
    },
    hover(at: Point | null) {
      canvas.current?.classList.toggle("pointing", !!at && !!figureAt(painter.placed, at));
    },
  };
}
