import type { Clip } from "./clips";

// Only these frames around the wanted one are kept. The decoder reuses the memory of the others,
// which also makes it quicker.
export const BEHIND = 12;
const AHEAD = 4;
const NUDGE_MS = 50;

// Profile 1 has a colour for each pixel. film/video.py names the same colours.
const CONFIG: VideoDecoderConfig = {
  codec: "vp09.01.51.08.03",
  colorSpace: { matrix: "bt709", primaries: "bt709", transfer: "iec61966-2-1", fullRange: false },
  // A graphics card has too few frames to lend.
  hardwareAcceleration: "prefer-software",
  optimizeForLatency: true,
};

export interface Picture {
  frame: VideoFrame;
  clip: Clip;
  index: number;
}

/** One decoder on its way through one clip. It cannot go back beyond the frames that it keeps. */
export class ClipCursor {
  private readonly frames = new Map<number, VideoFrame>();
  private readonly decoder: VideoDecoder;
  /** Of the frame that is asked for, and of the one that holds its picture. */
  private index = 0;
  private wanted = 0;
  private decoded = -1;
  private fed = 0;
  private offset = 0;
  private timer = 0;

  constructor(
    readonly clip: Clip,
    /** After a jump, the frames on the way to the first wanted one are seldom needed. */
    private keepsPassed: boolean,
    onFrame: (isWanted: boolean) => void,
    onError: (reason: string) => void,
  ) {
    const output = (frame: VideoFrame) => {
      this.decoded = frame.timestamp;
      this.frames.set(this.decoded, frame);
      this.release();
      this.keepsPassed ||= this.decoded >= this.wanted;
      onFrame(this.decoded === this.wanted);
    };
    const error = ({ name, message }: DOMException) => {
      // A browser takes back a decoder that has been idle, and another one will do.
      if (name === "QuotaExceededError") onFrame(true);
      else onError(message);
    };
    this.decoder = new VideoDecoder({ output, error });
    this.decoder.configure(CONFIG);
  }

  get isStarting(): boolean {
    return this.decoded < 0 && this.decoder.state === "configured";
  }

  reaches(clip: Clip, index: number): boolean {
    if (clip !== this.clip) return false;
    const picture = this.pictureIndex(index);
    return this.frames.has(picture) || (picture > this.decoded && this.decoder.state !== "closed");
  }

  moveTo(index: number): void {
    [this.index, this.wanted] = [index, this.pictureIndex(index)];
    this.release();
    this.feed(index + AHEAD);
  }

  nearest(): Picture | undefined {
    const found = Math.min(this.wanted, this.decoded);
    const frame = this.frames.get(found);
    return frame && { frame, clip: this.clip, index: found === this.wanted ? this.index : found };
  }

  close(): void {
    clearTimeout(this.timer);
    if (this.decoder.state !== "closed") this.decoder.close();
    for (const frame of this.frames.values()) frame.close();
    this.frames.clear();
  }

  /** A frame without bytes repeats the picture before it. */
  private pictureIndex(index: number): number {
    return this.clip.frames.findLastIndex(([, size], each) => each <= index && size > 0);
  }

  private feed(last: number): void {
    const { clip, decoder } = this;
    clearTimeout(this.timer);
    if (decoder.state === "closed" || this.fed === clip.frames.length) return;
    for (const [, size] of clip.frames.slice(this.fed, last + 1)) {
      const data = clip.data.subarray(this.offset, this.offset + size);
      const type = this.fed === 0 ? "key" : "delta";
      if (size > 0) decoder.decode(new EncodedVideoChunk({ type, timestamp: this.fed, data }));
      this.offset += size;
      this.fed++;
    }
    if (this.fed === clip.frames.length) decoder.flush().catch(() => {}); // `error` has heard of it
    if (this.decoded >= this.wanted) return;
    // A decoder may hold frames back until it is given more.
    this.timer = window.setTimeout(() => {
      if (this.decoded < this.wanted) this.feed(this.fed - (decoder.decodeQueueSize ? 1 : 0));
    }, NUDGE_MS);
  }

  private release(): void {
    const first = this.wanted - (this.keepsPassed ? BEHIND : 0);
    for (const [index, frame] of this.frames) {
      if (index >= first || index === this.decoded) continue;
      frame.close();
      this.frames.delete(index);
    }
  }
}
