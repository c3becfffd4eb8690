import { effect, signal } from "@preact/signals";
import { PythonWorker, Stopped } from "../python/client";
import type { ComparisonView } from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { Session } from "./session";

/** A second reel beside the open one. It is verified too, and its film gives the ghosts. */
export class Comparison {
  readonly other: Session;
  readonly view = signal<ComparisonView | null>(null);
  readonly stopped = signal<Stopped | null>(null);
  private readonly worker = new PythonWorker();
  private readonly stopFollowing;

  constructor(first: Session, source: ReelSource) {
    this.other = new Session(source);
    // The other film is fetched around its own playhead, and nowhere else.
    this.stopFollowing = effect(() => {
      const tick = first.viewing.value?.playhead.tick.value;
      this.other.viewing.value?.filmReplay.stop();
      if (tick !== undefined) this.other.viewing.value?.playhead.seek(tick);
    });
    this.run(first.source, source);
  }

  close(): void {
    this.stopFollowing();
    this.worker.end();
    this.other.close();
  }

  private async run(first: ReelSource, second: ReelSource): Promise<void> {
    try {
      await this.worker.open(first, second);
      const answer = await this.worker.ask({ kind: "ask-comparison" });
      this.view.value = answer.get("comparison-view");
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      this.stopped.value = error;
    } finally {
      this.worker.end();
    }
  }
}
