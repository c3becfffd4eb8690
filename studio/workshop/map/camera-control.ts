import { computed, signal } from "@preact/signals";
import type { Box } from "../../film/box";
import { type Camera, panned, toScreen, toWorld, zoomed } from "../../map/paint/camera";
import { clamp, type Point, type Size } from "../../math/geometry";
import type { Tile, WorldEditor } from "../state/world-editor";

const MARGIN_PIXELS = 12;
const LARGEST_FITTED_TILE = 56;
const LARGEST_TILE = 160;

/** The camera of the editor's map, and which tile is where. It fits a place until it is moved. */
export class EditorCameraControl {
  size: Size = { width: 1, height: 1 };
  readonly place = computed(() =>
    this.editor.saved.value.places.find(({ id }) => id === this.editor.place.value),
  );
  private readonly moved = signal(new Map<string, Camera | null>());

  constructor(private readonly editor: WorldEditor) {}

  get bounds(): Box {
    const [left = 0, top = 0, right = 1, bottom = 1] = this.editor.frame.value?.place?.bounds ?? [];
    return { left, top, right, bottom };
  }

  get camera(): Camera {
    return this.moved.value.get(this.editor.place.value) ?? this.fitted;
  }

  tileAt(point: Point): Tile {
    const { x, y } = toWorld(this.camera, this.size, point);
    return [Math.floor(x + 0.5), Math.floor(y / this.aspect + 0.5)];
  }

  /** The nearest tile that the place has. */
  within([x, y]: Tile): Tile {
    const { right, bottom } = this.bounds;
    return [clamp(x, 0, Math.floor(right)), clamp(y, 0, Math.floor(bottom / this.aspect))];
  }

  /** Where some tiles are on the screen. */
  rectOf([x, y]: Tile, [columns, rows]: Tile = [1, 1]): Point & Size {
    const { camera, aspect } = this;
    const corner = toScreen(camera, this.size, x - 0.5, (y - 0.5) * aspect);
    return { ...corner, width: columns * camera.scale, height: rows * aspect * camera.scale };
  }

  reveal([x, y]: Tile): void {
    const at = toScreen(this.camera, this.size, x, y * this.aspect);
    const isInSight = at.x > 0 && at.y > 0 && at.x < this.size.width && at.y < this.size.height;
    if (!isInSight) this.keep({ x, y: y * this.aspect, scale: this.camera.scale });
  }

  pan(by: Point): void {
    this.keep(panned(this.camera, by));
  }

  zoom(factor: number, at?: Point): void {
    const scale = clamp(this.camera.scale * factor, this.fitted.scale / 2, LARGEST_TILE);
    this.keep(zoomed(this.camera, this.size, scale, at));
  }

  fit(): void {
    this.keep(null);
  }

  private get aspect(): number {
    return this.place.value?.aspect ?? 1;
  }

  private get fitted(): Camera {
    const { left, top, right, bottom } = this.bounds;
    const room = (pixels: number) => Math.max(pixels - 2 * MARGIN_PIXELS, pixels / 2);
    const scale = Math.min(
      room(this.size.width) / (right - left),
      room(this.size.height) / (bottom - top),
      LARGEST_FITTED_TILE,
    );
    return { x: (left + right) / 2, y: (top + bottom) / 2, scale };
  }

  private keep(camera: Camera | null): void {
    this.moved.value = new Map(this.moved.value).set(this.editor.place.value, camera);
  }
}
