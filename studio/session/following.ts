import { computed, signal } from "@preact/signals";
import type { Chunk, LiveStatus } from "../python/messages";

/** What the verifier has said of a reel that was still being recorded when it was opened. */
export class Following {
  readonly status = signal<LiveStatus | null>(null);
  readonly isLive = computed(() => this.status.value?.recorder === "running" && !this.hasEnded());
  readonly differsAt = computed(
    () => this.status.value?.stretches.find(({ status }) => status === "differs")?.first ?? null,
  );
  /** The file has been replaced, or has told something that the replay needed from its start. */
  readonly mustStartAnew = signal(false);
  /** The newest stretch with pictures. A replay that is behind skips some, up to `filmed`. */
  readonly pictured = signal({ first: 0, last: 0, filmed: 0 });
  private lastText = "";

  constructor(private readonly hasEnded: () => boolean) {}

  /** Ignores a status that only repeats the last one, as most do to show that the verifier runs. */
  receiveStatus(status: LiveStatus): void {
    const text = JSON.stringify(status);
    if (text !== this.lastText) this.status.value = status;
    this.lastText = text;
  }

  receiveChunk({ first, last, lacks_pictures }: Chunk): void {
    const before = this.pictured.value;
    const from = before.last < before.filmed ? first : before.first;
    this.pictured.value = { ...(lacks_pictures ? before : { first: from, last }), filmed: last };
  }
}
