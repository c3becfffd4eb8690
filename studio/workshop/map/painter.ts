import { Backdrop } from "../../map/paint/backdrop";
import { paintFigures, placeFigures } from "../../map/paint/figures";
import { paintLabels } from "../../map/paint/labels";
import type { Stage } from "../../map/paint/viewport";
import { Scenery } from "../../play/asset-loader";
import { Motion } from "../../play/live-figures";
import type { ObjectBrief } from "../../python/messages";
import type { Size } from "../../ui/canvas";
import type { Point } from "../../ui/gestures";
import { theme } from "../../ui/theme";
import type { Bench, Tile } from "../state/world-editor";
import type { Sight } from "./camera-control";
import type { Hand } from "./input";

/** Paints the bench's frame, and over it what the creator points at. */
export class EditorPainter {
  private readonly backdrop = new Backdrop();
  // Its frames are whole, so nothing moves at any rate.
  private readonly motion = new Motion(1);
  private readonly scenery: Scenery;

  constructor(
    private readonly bench: Bench,
    private readonly sight: Sight,
    private readonly hand: Hand,
  ) {
    this.scenery = new Scenery((name) => bench.counter.asset(name));
  }

  /** Gives the way to stop. */
  start(): () => void {
    const stop = this.bench.frame.subscribe((frame) => {
      if (!frame?.place) return;
      this.scenery.startOver();
      this.scenery.showPlace(frame.place);
      this.scenery.addLooks(frame.looks ?? []);
      this.motion.add(frame);
    });
    const stopRevealing = this.bench.picked.subscribe(() => this.reveal());
    return () => {
      stop();
      stopRevealing();
      this.motion.close();
      this.scenery.close();
    };
  }

  paint(context: CanvasRenderingContext2D, size: Size): void {
    const { scenery, sight } = this;
    const place = scenery.place.value;
    scenery.arrivals.value;
    sight.size = size;
    if (place === null) return;
    const stage = { context, size, lens: sight.lens, theme: theme.value, assets: scenery.assets };
    this.backdrop.paint(stage, place, sight.bounds);
    const placed = placeFigures(stage, this.motion.figures);
    paintFigures(stage, placed, () => stage.theme.muted);
    this.paintMarks(stage);
    const named = this.hand.hovered.value ?? this.bench.picked.value;
    const first = placed.find(({ figure }) => figure.role === "thing" && figure.id === named?.id);
    paintLabels(stage, placed, first, ({ id, look }) => look.name ?? id);
  }

  private reveal(): void {
    const picked = this.bench.picked.value;
    const isHere = picked?.place === this.bench.place.value;
    if (isHere && this.sight.size.width > 1) this.sight.reveal(picked.at);
  }

  private paintMarks(stage: Stage): void {
    const { bench, sight, hand } = this;
    const [picked, carried, cursor] = [bench.picked.value, hand.carried.value, hand.cursor.value];
    const spawn = sight.place.value?.spawn;
    if (spawn) paintSpawn(stage, sight.rectOf(spawn));
    if (picked?.place === bench.place.value) {
      paintRoute(stage, sight, picked, carried?.object.id === picked.id ? carried.to : picked.at);
      outline(stage, sight.rectOf(picked.at, picked.size));
    }
    if (carried) outline(stage, sight.rectOf(carried.to, carried.object.size), true);
    if (bench.adding.value && cursor) outline(stage, sight.rectOf(sight.within(cursor)), true);
  }
}

function outline({ context, theme }: Stage, rect: Point & Size, isTarget = false): void {
  context.beginPath();
  context.roundRect(rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2, 4);
  if (isTarget) {
    context.fillStyle = "#ffffff50";
    context.fill();
  }
  // Two tones, because the ground may be light or dark in either theme.
  context.strokeStyle = theme.surface;
  context.lineWidth = 4;
  context.stroke();
  context.strokeStyle = theme.accent;
  context.lineWidth = 2;
  context.setLineDash(isTarget ? [4, 3] : []);
  context.stroke();
  context.setLineDash([]);
}

/** The way that a body travels from `[x, y]`, with a dot at each stop. */
function paintRoute({ context, theme }: Stage, sight: Sight, body: ObjectBrief, [x, y]: Tile) {
  const middleAt = ([across, down]: Tile): Tile => {
    const rect = sight.rectOf([x + across, y + down], body.size);
    return [rect.x + rect.width / 2, rect.y + rect.height / 2];
  };
  const path = new Path2D();
  const stops = body.route.filter(([across, down]) => across || down).map(middleAt);
  if (stops.length === 0) return;
  path.moveTo(...middleAt([0, 0]));
  for (const stop of body.route) path.lineTo(...middleAt(stop));
  for (const [left, top] of stops) {
    path.moveTo(left + 2, top);
    path.arc(left, top, 2, 0, 2 * Math.PI);
  }
  context.strokeStyle = theme.surface;
  context.lineWidth = 5;
  context.stroke(path);
  context.strokeStyle = theme.accent;
  context.lineWidth = 3;
  context.stroke(path);
}

/** A ring where travelers arrive. */
function paintSpawn({ context }: Stage, { x, y, width, height }: Point & Size): void {
  context.beginPath();
  context.ellipse(x + width / 2, y + height / 2, width * 0.3, height * 0.3, 0, 0, 2 * Math.PI);
  context.fillStyle = "#00000040";
  context.fill();
  context.strokeStyle = "#ffffffc0";
  context.lineWidth = 1.5;
  context.stroke();
}
