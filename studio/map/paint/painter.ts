import type { Figure } from "../../film/chunk";
import { trailOf } from "../../film/trail";
import type { Size } from "../../math/geometry";
import { comparison } from "../../session/open-reel";
import type { Viewing } from "../../session/viewing";
import { theme } from "../../ui/theme";
import type { CameraControl } from "../camera-control";
import { Backdrop } from "./backdrop";
import { type Placed, paintFigures, paintSelection, placeFigures } from "./figures";
import { paintGhosts } from "./ghosts";
import { paintLabels } from "./labels";
import { paintTrail } from "./trails";
import type { Viewport } from "./viewport";

// In a crowd, only the selected actor has a trail.
const CROWD = 40;
// A move of more than this share of the place is a leap, such as wrapping around an edge.
const LEAP_SHARE = 0.45;

/** Paints the tick at the playhead from the film alone, so it looks the same from any direction. */
export class MapPainter {
  /** What is on the screen now, for picking. */
  placed: Placed[] = [];
  private readonly backdrop = new Backdrop();

  constructor(
    private readonly viewing: Viewing,
    private readonly control: CameraControl,
  ) {}

  paint(context: CanvasRenderingContext2D, size: Size): void {
    const { film, playhead, focus } = this.viewing;
    const [tick, place] = [playhead.tick.value, focus.place.value];
    const loaded = film.chunkAt(tick);
    this.control.size = size;
    this.placed = [];
    if (!loaded || place === null) return;

    const viewport = {
      context,
      size,
      camera: this.control.camera,
      theme: theme.value,
      assets: loaded.assets,
    };
    const shownPlace = loaded.placesAt(tick).find((each) => each.id === place);
    this.backdrop.paint(viewport, shownPlace, this.control.bounds);
    const figures = loaded.figuresAt(tick).filter((figure) => figure.look.place === place);
    this.placed = placeFigures(viewport, figures);
    this.paintTrails(viewport, tick, place, figures);
    paintFigures(viewport, this.placed, (figure) => this.colorOf(figure));
    const other = comparison.value?.other.viewing.value;
    const isShared = other && other.playhead.first <= tick && tick <= other.playhead.last;
    const otherChunk = isShared ? other.film.chunkAt(tick) : null;
    if (otherChunk)
      paintGhosts(viewport, loaded, otherChunk, tick, place, (ghost) => this.colorOf(ghost));
    this.paintLabels(viewport);
  }

  private paintTrails(viewport: Viewport, tick: number, place: string, figures: Figure[]): void {
    const { film, focus, trailTicks } = this.viewing;
    const actors = figures.filter((figure) => figure.role === "actor");
    const trailed =
      actors.length > CROWD ? actors.filter(({ id }) => id === focus.actor.value) : actors;
    const { left, top, right, bottom } = this.control.bounds;
    const [width, height] = [right - left, bottom - top];
    for (const actor of trailed) {
      // In a narrow place the short side says nothing about what a leap is.
      const across = Math.max(Math.min(width, height), Math.max(width, height) / 2);
      const leap = Math.max(across * LEAP_SHARE, 2 * actor.look.width);
      const steps = trailOf(film.keyframes(actor.id, tick - trailTicks, tick), place, leap);
      paintTrail(viewport, steps, (then) => (tick - then) / trailTicks, this.colorOf(actor));
    }
  }

  private paintLabels(viewport: Viewport): void {
    const selection = this.viewing.focus.selection.value;
    const selected = this.placed.find(
      ({ figure }) => figure.id === selection?.id && figure.role === selection.role,
    );
    if (selected) paintSelection(viewport, selected);
    paintLabels(viewport, this.placed, selected, ({ role, id, look }) =>
      role === "actor" ? this.viewing.nameOf(id) : (look.name ?? id),
    );
  }

  private colorOf({ role, id }: Figure): string {
    const own = role === "actor" ? this.viewing.actorsById.value.get(id)?.color : undefined;
    return own ?? theme.value.muted;
  }
}
