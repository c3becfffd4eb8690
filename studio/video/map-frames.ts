import type { CameraControl } from "../map/camera-control";
import { MapPainter } from "../map/paint/painter";
import { pictureAt } from "../map/picture";
import { clamp } from "../math/geometry";
import type { Viewing } from "../session/viewing";
import { cleared } from "../ui/painting";
import { theme } from "../ui/theme";
import { doubtAt, paintCaption } from "./caption";
import { even, type Frames, outOfReach } from "./frames";
import { nextTask, until } from "./waiting";

// A small map gets more pixels, up to about this many on its longer side.
const WANTED_PIXELS = 1280;

/** The map as it is viewed. It moves the playhead, which the film, the place and the camera follow. */
export class MapFrames implements Frames {
  private readonly canvas = new OffscreenCanvas(1, 1);
  private readonly painter = new MapPainter();
  private readonly ratio;
  private readonly size;

  constructor(
    private readonly viewing: Viewing,
    private readonly control: CameraControl,
  ) {
    const { width, height } = control.size;
    const ratio = clamp(Math.round(WANTED_PIXELS / Math.max(width, height)), 1, 3);
    this.ratio = ratio;
    this.size = { width: even(width * ratio) / ratio, height: even(height * ratio) / ratio };
  }

  async paint(tick: number, stop: AbortSignal): Promise<OffscreenCanvas> {
    const { viewing, canvas, size } = this;
    const { playhead } = viewing;
    for (;;) {
      playhead.stopAt(tick);
      await until(() => playhead.tick.value !== tick || this.hasFilm(tick) || null, stop);
      if (playhead.tick.value !== tick || !this.hasFilm(tick)) continue;
      const context = cleared(canvas, size, this.ratio);
      context.fillStyle = theme.value.canvas;
      context.fillRect(0, 0, size.width, size.height);
      const unfinished = this.painter.paint(context, size, pictureAt(viewing, this.control, tick));
      if (!unfinished) break;
      await Promise.all([unfinished, nextTask()]);
    }
    paintCaption(canvas, doubtAt(viewing, tick));
    return canvas;
  }

  still(tick: number, stop: AbortSignal): Promise<OffscreenCanvas> {
    return this.paint(tick, stop);
  }

  close(): void {
    this.canvas.width = 0;
  }

  /** The trails need the film before the tick too. */
  private hasFilm(tick: number): boolean {
    const { viewing } = this;
    const { film, playhead, trailTicks } = viewing;
    if (viewing.isComing(tick)) return false;
    if (!film.chunkAt(tick)) throw outOfReach(tick);
    return film.actors.size === 0 || !viewing.isComing(Math.max(playhead.first, tick - trailTicks));
  }
}
