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
  private heard = "";

  constructor(private readonly hasEnded: () => boolean) {}

  /** Most only repeat the last, as a sign of life. */
  hear(status: LiveStatus): void {
    const text = JSON.stringify(status);
    if (text !== this.heard) this.status.value = status;
    this.heard = text;
  }

  hearChunk({ first, last, lacks_pictures }: Chunk): void {
    const before = this.pictured.value;
    const from = before.last < before.filmed ? first : before.first;
    this.pictured.value = { ...(lacks_pictures ? before : { first: from, last }), filmed: last };
  }
}
