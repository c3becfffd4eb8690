import { signal } from "@preact/signals";
import type { Clip, Shot } from "./clips";

const BUDGET_BYTES = 200 * 2 ** 20;
// Profile 1 has a colour for each pixel. film/video.py names the same colours.
const CONFIG: VideoDecoderConfig = {
  codec: "vp09.01.51.08.03",
  colorSpace: { matrix: "bt709", primaries: "bt709", transfer: "iec61966-2-1", fullRange: false },
  // A graphics card has only a few frames to lend, and whole clips are kept.
  hardwareAcceleration: "prefer-software",
  optimizeForLatency: true,
};

/** The decoded frames of the clips around the playhead. Each clip is decoded whole. */
export class ClipDecoder {
  readonly problem = signal<string | null>(null);
  /** By a frame's index, with the clip that was used last at the end. */
  private readonly decoded = new Map<Clip, VideoFrame[]>();
  private readonly progress = signal(0);
  private running: { clip: Clip; decoder: VideoDecoder } | null = null;
  private wanted: Shot | null = null;

  /**
   * The shot's frame, or for now the nearest before it. It is valid until the next call.
   * Reading it subscribes to a better one. The `next` clip is decoded meanwhile.
   */
  frameOf(shot: Shot, next?: Clip): { frame: VideoFrame; isExact: boolean } | null {
    this.progress.value;
    const { clip } = shot;
    const { running } = this;
    this.wanted = shot;
    if (running && running.clip !== clip && !(running.clip === next && this.decoded.has(clip))) {
      this.drop(running.clip);
    }
    const frames = this.decoded.get(clip) ?? this.start(clip);
    this.decoded.delete(clip);
    this.decoded.set(clip, frames);
    if (next && !this.running && !this.decoded.has(next)) this.start(next);
    this.makeRoom(clip, next);
    const frame = frames.findLast((each, index) => each && index <= shot.index);
    return frame ? { frame, isExact: frame === frames[pictureIndex(shot)] } : null;
  }

  close(): void {
    for (const clip of [...this.decoded.keys()]) this.drop(clip);
  }

  private start(clip: Clip): VideoFrame[] {
    const frames: VideoFrame[] = [];
    this.decoded.set(clip, frames);
    if (typeof VideoDecoder === "undefined") {
      queueMicrotask(() => this.fail("it has no WebCodecs"));
      return frames;
    }
    const decoder = new VideoDecoder({
      output: (frame) => {
        frames[frame.timestamp] = frame;
        const { wanted } = this;
        if (wanted?.clip === clip && frame.timestamp <= wanted.index) this.progress.value++;
      },
      error: (error) => this.fail(error.message),
    });
    this.running = { clip, decoder };
    decoder.configure(CONFIG);
    let offset = 0;
    for (const [timestamp, [, size]] of clip.frames.entries()) {
      const data = clip.data.subarray(offset, offset + size);
      const type = offset === 0 ? "key" : "delta";
      if (size > 0) decoder.decode(new EncodedVideoChunk({ type, timestamp, data }));
      offset += size;
    }
    const finish = () => {
      if (this.running?.decoder !== decoder) return;
      this.stop();
      this.progress.value++;
    };
    decoder.flush().then(finish, finish);
    return frames;
  }

  private fail(reason: string): void {
    this.problem.value ??= `This browser cannot show the screen's video: ${reason}`;
  }

  private stop(): void {
    if (this.running?.decoder.state === "configured") this.running.decoder.close();
    this.running = null;
  }

  private drop(clip: Clip): void {
    if (this.running?.clip === clip) this.stop();
    for (const frame of this.decoded.get(clip) ?? []) frame?.close();
    this.decoded.delete(clip);
  }

  private makeRoom(...needed: (Clip | undefined)[]): void {
    const sizeOf = (clip: Clip) => {
      const [frame] = this.decoded.get(clip) ?? [];
      return 3 * clip.frames.length * (frame ? frame.codedWidth * frame.codedHeight : 0);
    };
    let bytes = [...this.decoded.keys()].reduce((sum, clip) => sum + sizeOf(clip), 0);
    for (const clip of [...this.decoded.keys()]) {
      if (bytes <= BUDGET_BYTES) return;
      if (needed.includes(clip)) continue;
      bytes -= sizeOf(clip);
      this.drop(clip);
    }
  }
}

/** A frame without bytes repeats the picture before it. */
function pictureIndex({ clip, index }: Shot): number {
  return clip.frames.findLastIndex(([, size], each) => each <= index && size > 0);
}
