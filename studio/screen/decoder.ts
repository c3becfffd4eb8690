import { signal } from "@preact/signals";
import { BEHIND, ClipCursor, type Picture } from "./clip-cursor";
import type { Clip, Shot } from "./clips";

/** Whether a decoded picture is the shot's own, and not an earlier one that is shown meanwhile. */
export function isPictureOf({ clip, index }: Shot, picture: Picture | null): boolean {
  return picture?.clip === clip && picture.index === index;
}

/** The source of the pictures at the playhead. It has the next clip ready in time. */
export class ClipDecoder {
  readonly problem = signal<string | null>(null);
  private readonly progress = signal(0);
  private current: ClipCursor | null = null;
  private next: ClipCursor | null = null;
  private latest: Picture | null = null;
  /** Whether another clip waits for the current one to give any picture. */
  private isBehind = false;

  /**
   * The shot's picture, or until that is decoded the nearest that there has been. It is valid until
   * the next call. Reading it subscribes to a better one.
   */
  pictureOf(shot: Shot, direction: number, neighbour?: Clip): Picture | null {
    const { clip, index } = shot;
    this.progress.value;
    if (typeof VideoDecoder === "undefined") this.fail("it has no WebCodecs");
    if (this.problem.peek() !== null) return null;
    this.keep(this.current?.nearest());
    // A quick drag would otherwise leave each clip before it has given anything.
    this.isBehind = this.current?.isStarting === true && !this.current.reaches(clip, index);
    if (this.isBehind) return this.latest;

    if (!this.current?.reaches(clip, index)) {
      const isStepBack = this.latest?.clip === clip;
      const ready = this.next?.reaches(clip, index) ? this.next : null;
      this.current?.close();
      if (!ready) this.next?.close();
      [this.current, this.next] = [ready ?? this.cursorFor(clip, isStepBack), null];
    }
    this.current.moveTo(index);
    this.keep(this.current.nearest());
    const left = direction > 0 ? clip.frames.length - index : index;
    const isShown = isPictureOf(shot, this.latest);
    if (neighbour && isShown && left <= BEHIND && this.next?.clip !== neighbour) {
      this.next?.close();
      this.next = this.cursorFor(neighbour, true);
      this.next.moveTo(direction > 0 ? 0 : neighbour.frames.length - 1);
    }
    return this.latest;
  }

  close(): void {
    for (const each of [this.current, this.next, this.latest?.frame]) each?.close();
    this.current = this.next = this.latest = null;
  }

  private keep(picture?: Picture): void {
    if (!picture) return;
    this.latest?.frame.close();
    this.latest = { ...picture, frame: picture.frame.clone() };
  }

  private cursorFor(clip: Clip, keepsPassed: boolean): ClipCursor {
    const onFrame = (isWanted: boolean) => {
      if (cursor === this.current && (isWanted || this.isBehind)) this.progress.value++;
    };
    const cursor: ClipCursor = new ClipCursor(clip, keepsPassed, onFrame, (reason) =>
      this.fail(reason),
    );
    return cursor;
  }

  private fail(reason: string): void {
    this.problem.value = `This browser cannot show the screen's video: ${reason}`;
  }
}
