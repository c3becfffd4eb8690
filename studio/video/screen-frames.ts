import type { Size } from "../math/geometry";
import { isShot, type Shot } from "../screen/clips";
import { ClipDecoder, isPictureOf } from "../screen/decoder";
import type { ScreenFilming } from "../screen/filming";
import type { Viewing } from "../session/viewing";
import { cleared } from "../ui/painting";
import { doubtAt, paintCaption } from "./caption";
import { even, type Frames, outOfReach } from "./frames";
import { until } from "./waiting";

// Players blur a small picture when they enlarge it.
const SHORTEST_LONG_SIDE = 320;

/** A game's screen. It moves the playhead, at which the screen is filmed first. */
export class ScreenFrames implements Frames {
  private readonly canvas = new OffscreenCanvas(1, 1);
  private readonly decoder = new ClipDecoder();
  private room: Size | null = null;

  constructor(
    private readonly viewing: Viewing,
    private readonly filming: ScreenFilming,
  ) {}

  async paint(tick: number, stop: AbortSignal): Promise<OffscreenCanvas> {
    const shot = await this.shotAt(tick, stop);
    const { width = 1, height = 1 } = shot.clip;
    const factor = Math.ceil(SHORTEST_LONG_SIDE / Math.max(width, height));
    this.room ??= { width: factor * width, height: factor * height };
    const size = { width: even(this.room.width), height: even(this.room.height) };
    return this.fit(tick, shot, await this.decode(shot, stop), this.room, size);
  }

  async still(tick: number, stop: AbortSignal): Promise<OffscreenCanvas> {
    const shot = await this.shotAt(tick, stop);
    const { width = 1, height = 1 } = shot.clip;
    // An exported file has only the video.
    const image = (await this.filming.stills.once(shot, stop)) ?? (await this.decode(shot, stop));
    return this.fit(tick, shot, image, { width, height }, { width, height });
  }

  close(): void {
    this.decoder.close();
    this.canvas.width = 0;
  }

  private shotAt(tick: number, stop: AbortSignal): Promise<Shot> {
    const { clips, problem } = this.filming;
    this.viewing.playhead.stopAt(tick);
    return until(() => {
      const shot = clips.at(tick);
      if (shot === null) throw problem.value ? new Error(problem.value) : outOfReach(tick);
      return isShot(shot) ? shot : null;
    }, stop);
  }

  /** The frame is the caller's to close. */
  private async decode(shot: Shot, stop: AbortSignal): Promise<VideoFrame> {
    const { decoder } = this;
    const exact = () => {
      const picture = decoder.pictureOf(shot, 1);
      if (decoder.problem.value !== null) throw new Error(decoder.problem.value);
      return picture && isPictureOf(shot, picture) ? picture.frame : null;
    };
    await until(exact, stop);
    return exact()?.clone() ?? this.decode(shot, stop);
  }

  /** A screen that has changed its size is centred in the room of the first. */
  private fit(tick: number, shot: Shot, image: VideoFrame | ImageBitmap, room: Size, size: Size) {
    const { width = 1, height = 1 } = shot.clip;
    const scale = Math.min(room.width / width, room.height / height);
    const [across, down] = [Math.round(width * scale), Math.round(height * scale)];
    const context = cleared(this.canvas, size, 1);
    context.fillRect(0, 0, size.width, size.height);
    context.imageSmoothingEnabled = !Number.isInteger(scale) || scale === 1;
    context.drawImage(image, (room.width - across) >> 1, (room.height - down) >> 1, across, down);
    image.close();
    const other = shot.isRecorded ? null : "Today's code; the recorded screen was different";
    paintCaption(this.canvas, doubtAt(this.viewing, tick) ?? other);
    return this.canvas;
  }
}
