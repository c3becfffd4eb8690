import { signal } from "@preact/signals";
import type { Box } from "../film/box";
import { clamp, type Point, type Size } from "../math/geometry";
import type { Viewing } from "../session/viewing";
import { type Camera, middleWithin, panned, zoomed } from "./paint/camera";

const MARGIN = 28;
// Kept free at the bottom, besides the margin, for the line of notices.
const NOTICE_ROOM = 20;
// Following zooms in only as far as it takes to make an actor this large.
const FOLLOWED_ACTOR_PIXELS = 20;
// A lone actor should not fill the window.
const LARGEST_ACTOR_PIXELS = 48;

/** The map's camera as the user steers it. It fits each place until it is moved there. */
export class CameraControl {
  size: Size = { width: 1, height: 1 };
  private readonly moved = signal(new Map<string | null, Camera | null>());
  private lastFollowed: { place: string | null; at: Point } | null = null;

  constructor(private readonly viewing: Viewing) {}

  get camera(): Camera {
    const { place, following, followed } = this.viewing.focus;
    const own = this.moved.value.get(place.value);
    const fitted = this.fitted();
    if (following.value === null) {
      this.lastFollowed = null;
      return own ?? fitted;
    }
    const figure = followed.value;
    if (figure && Number.isFinite(figure.x + figure.y)) {
      this.lastFollowed = { place: place.value, at: { x: figure.x, y: figure.y } };
    }
    if (this.lastFollowed?.place !== place.value) return own ?? fitted;
    const legible = (this.largestScale * FOLLOWED_ACTOR_PIXELS) / LARGEST_ACTOR_PIXELS;
    const closer = Number.isFinite(legible) ? Math.max(fitted.scale, legible) : fitted.scale;
    return this.centredOn(this.lastFollowed.at, own?.scale ?? closer);
  }

  private get bounds(): Box {
    const { film, focus, playhead } = this.viewing;
    return film.boundsAt(playhead.tick.value, focus.place.value ?? "");
  }

  pan(by: Point): void {
    this.keep(panned(this.camera, by));
    this.viewing.focus.stopFollowing();
  }

  zoom(factor: number, at?: Point): void {
    const fitted = this.fitted().scale;
    const scale = clamp(this.camera.scale * factor, fitted / 8, fitted * 2000);
    this.keep(zoomed(this.camera, this.size, scale, at));
  }

  fit(): void {
    this.viewing.focus.stopFollowing();
    this.keep(null);
  }

  private keep(camera: Camera | null): void {
    this.moved.value = new Map(this.moved.value).set(this.viewing.focus.place.value, camera);
  }

  /** As near to a point as the view can come without showing what lies beyond the place. */
  private centredOn(at: Point, scale: number): Camera {
    const { left, top, right, bottom } = this.bounds;
    const reach = (pixels: number) => (pixels / 2 - MARGIN) / scale;
    const y = middleWithin(at.y, top, bottom + NOTICE_ROOM / scale, reach(this.size.height));
    return { x: middleWithin(at.x, left, right, reach(this.size.width)), y, scale };
  }

  private get largestScale(): number {
    const { film, focus } = this.viewing;
    return LARGEST_ACTOR_PIXELS / (film.places.get(focus.place.value ?? "")?.largestActor ?? 0);
  }

  private fitted(): Camera {
    const { left, top, right, bottom } = this.bounds;
    const room = (length: number) => Math.max(length - 2 * MARGIN, length / 2);
    const largest = Math.min(
      room(this.size.width) / (right - left),
      room(this.size.height - NOTICE_ROOM) / (bottom - top),
      this.largestScale,
    );
    const scale = Number.isFinite(largest) ? largest : 40;
    return { x: (left + right) / 2, y: (top + bottom + NOTICE_ROOM / scale) / 2, scale };
  }
}
