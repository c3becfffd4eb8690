import { Backdrop } from "../../map/paint/backdrop";
import { paintFigures, placeFigures } from "../../map/paint/figures";
import { paintLabels } from "../../map/paint/labels";
import type { Viewport } from "../../map/paint/viewport";
import type { Point, Size } from "../../math/geometry";
import { AssetLoader } from "../../play/asset-loader";
import { LiveFigures } from "../../play/live-figures";
import type { ObjectBrief } from "../../python/messages";
import { strokeWith, type Unfinished } from "../../ui/painting";
import { theme } from "../../ui/theme";
import type { Tile, WorldEditor } from "../state/world-editor";
import type { EditorCameraControl } from "./camera-control";
import type { MapInput } from "./input";

/** The painter of the editor's map: the place, and over it what the user points at. */
export class EditorPainter {
  private readonly backdrop = new Backdrop();
  // Its frames are whole, so nothing moves at any rate.
  private readonly live = new LiveFigures(1);
  private readonly loader: AssetLoader;

  constructor(
    private readonly editor: WorldEditor,
    private readonly control: EditorCameraControl,
    private readonly input: MapInput,
  ) {
    this.loader = new AssetLoader((name) => editor.client.asset(name));
  }

  /** Returns a function that stops it. */
  start(): () => void {
    const stop = this.editor.frame.subscribe((frame) => {
      if (!frame?.place) return;
      this.loader.load(frame);
      this.live.add(frame);
    });
    const stopRevealing = this.editor.picked.subscribe(() => this.reveal());
    return () => {
      stop();
      stopRevealing();
      this.live.close();
      this.loader.close();
    };
  }

  paint(context: CanvasRenderingContext2D, size: Size): Unfinished | undefined {
    const { loader, control } = this;
    const place = loader.place.value;
    loader.arrivals.value;
    control.size = size;
    if (place === null) return;
    const { camera } = control;
    const viewport = { context, size, camera, theme: theme.value, assets: loader.assets };
    this.backdrop.paint(viewport, place, control.bounds);
    const placed = placeFigures(viewport, this.live.figures);
    paintFigures(viewport, placed);
    this.paintMarks(viewport);
    const named = this.input.hovered.value ?? this.editor.picked.value;
    const first = placed.find(({ figure }) => figure.role === "thing" && figure.id === named?.id);
    paintLabels(viewport, placed, first);
    return this.backdrop.unfinished;
  }

  private reveal(): void {
    const picked = this.editor.picked.value;
    const isHere = picked?.place === this.editor.place.value;
    if (isHere && this.control.size.width > 1) this.control.reveal(picked.at);
  }

  private paintMarks(viewport: Viewport): void {
    const { editor, control, input } = this;
    const picked = editor.picked.value;
    const [dragged, cursor] = [input.dragged.value, input.cursor.value];
    const spawn = control.place.value?.spawn;
    if (spawn) paintSpawn(viewport, control.rectOf(spawn));
    if (picked?.place === editor.place.value) {
      const start = dragged?.object.id === picked.id ? dragged.to : picked.at;
      paintRoute(viewport, control, picked, start);
      outline(viewport, control.rectOf(picked.at, picked.size));
    }
    if (dragged) outline(viewport, control.rectOf(dragged.to, dragged.object.size), true);
    if (editor.adding.value && cursor)
      outline(viewport, control.rectOf(control.within(cursor)), true);
  }
}

function outline({ context, theme }: Viewport, rect: Point & Size, isTarget = false): void {
  context.beginPath();
  context.roundRect(rect.x - 1, rect.y - 1, rect.width + 2, rect.height + 2, 4);
  if (isTarget) {
    context.fillStyle = "#ffffff50";
    context.fill();
  }
  // Two tones, because the ground may be light or dark in either theme.
  strokeWith(context, theme.surface, 4);
  context.setLineDash(isTarget ? [4, 3] : []);
  strokeWith(context, theme.accent, 2);
  context.setLineDash([]);
}

/** The way that a body travels from `[x, y]`, with a dot at each stop. */
function paintRoute(
  { context, theme }: Viewport,
  control: EditorCameraControl,
  body: ObjectBrief,
  [x, y]: Tile,
) {
  const middleAt = ([across, down]: Tile): Tile => {
    const rect = control.rectOf([x + across, y + down], body.size);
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
  strokeWith(context, theme.surface, 5, path);
  strokeWith(context, theme.accent, 3, path);
}

/** A ring where travelers arrive. */
function paintSpawn({ context }: Viewport, { x, y, width, height }: Point & Size): void {
  context.beginPath();
  context.ellipse(x + width / 2, y + height / 2, width * 0.3, height * 0.3, 0, 0, 2 * Math.PI);
  context.fillStyle = "#00000040";
  context.fill();
  strokeWith(context, "#ffffffc0", 1.5);
}
