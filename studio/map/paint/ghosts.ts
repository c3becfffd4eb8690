import type { Figure, LoadedChunk } from "../../film/chunk";
import { strokeWith } from "../../ui/painting";
import { paintFigure, placeFigures, traceShape } from "./figures";
import { toScreenOn, type Viewport } from "./viewport";

/** Paints the figures of a second run where they differ, each tied to its twin in the first. */
export function paintGhosts(
  viewport: Viewport,
  own: LoadedChunk,
  other: LoadedChunk,
  tick: number,
  place: string,
  colorOf: (figure: Figure) => string,
): void {
  const { context, theme } = viewport;
  const twinOf = ({ role, id }: Figure) => own.find(role, id, tick);
  const differing = other
    .figuresAt(tick)
    .filter((figure) => figure.look.place === place && !looksTheSame(figure, twinOf(figure)));

  context.save();
  context.setLineDash([3, 2.5]);
  for (const ghost of placeFigures(viewport, differing)) {
    context.globalAlpha = 0.4;
    paintFigure({ ...viewport, assets: other.assets }, ghost, colorOf(ghost.figure), false);
    context.globalAlpha = 0.9;
    traceShape(context, ghost);
    strokeWith(context, theme.text, 1.25);

    const twin = twinOf(ghost.figure);
    if (twin?.role !== "actor" || twin.look.place !== place) continue;
    const { x, y } = toScreenOn(viewport, twin.x, twin.y);
    context.globalAlpha = 0.35;
    context.beginPath();
    context.moveTo(ghost.x, ghost.y);
    context.lineTo(x, y);
    context.stroke();
  }
  context.restore();
}

function looksTheSame(ghost: Figure, twin: Figure | null): boolean {
  if (!twin) return false;
  const isSamePose = (["x", "y", "facing", "height"] as const).every((key) =>
    Object.is(ghost[key], twin[key]),
  );
  return isSamePose && JSON.stringify(ghost.look) === JSON.stringify(twin.look);
}
