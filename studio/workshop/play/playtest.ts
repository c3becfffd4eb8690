import { signal } from "@preact/signals";
import type { Connection, Intent, ToView } from "../../play/connection";
import type { PlayStart, Remark } from "../../python/messages";
import type { Counter } from "../state/client";
import { report } from "../state/notices";

// After a longer stall, the room goes on where it was and does not race to catch up.
const MOST_SECONDS_BEHIND = 0.5;
const KEPT_REMARKS = 100;

/** A room that runs in the worker. The page is its clock. */
export class Playtest implements Connection {
  readonly rate: number;
  readonly tick = signal(0);
  readonly remarks = signal<Remark[]>([]);
  readonly trouble = signal<string | null>(null);
  /** Each with the beat of the clock on which it was given, so that a stall shortens no step. */
  private waiting: { intent: Intent; beat: number }[] = [];
  private startedAt = 0;
  private beatsDone = 0;
  private isRunning = false;
  private reel: Promise<File> | null = null;

  constructor(
    readonly counter: Counter,
    readonly playing: PlayStart,
  ) {
    this.rate = playing.rate;
  }

  open(receive: (message: ToView) => void): () => void {
    receive({ ...this.playing, kind: "welcome" });
    this.startedAt = performance.now();
    this.isRunning = true;
    this.run(receive).catch((error) => {
      this.trouble.value = "The room has stopped.";
      report(error);
    });
    return () => (this.isRunning = false);
  }

  send(intent: Intent): void {
    this.waiting.push({ intent, beat: this.beatsDue });
  }

  asset(name: string): Promise<ArrayBuffer> {
    return this.counter.asset(name);
  }

  /** Gives the sealed reel. */
  finish(): Promise<File> {
    this.isRunning = false;
    this.reel ??= this.counter.ask({ kind: "stop-play" }).then(({ file }) => file);
    return this.reel;
  }

  private get beatsDue(): number {
    return Math.floor(((performance.now() - this.startedAt) / 1000) * this.rate);
  }

  private async run(receive: (message: ToView) => void): Promise<void> {
    while (this.isRunning) {
      const due = this.beatsDue;
      if (document.hidden) this.beatsDone = due;
      if (due > this.beatsDone) await this.step(due, receive);
      else await this.nextBeat();
    }
  }

  private nextBeat(): Promise<void> {
    const at = this.startedAt + ((this.beatsDone + 1) / this.rate) * 1000;
    return new Promise((resolve) => setTimeout(resolve, Math.ceil(at - performance.now())));
  }

  private async step(due: number, receive: (message: ToView) => void): Promise<void> {
    const first = Math.max(this.beatsDone, due - Math.ceil(MOST_SECONDS_BEHIND * this.rate));
    const intents = this.waiting.filter(({ beat }) => beat <= first).map(({ intent }) => intent);
    this.waiting = this.waiting.slice(intents.length);
    this.beatsDone = Math.min(due, this.waiting[0]?.beat ?? due);
    const answer = await this.counter.ask({ kind: "step", intents, ticks: this.beatsDone - first });
    const { tick, news, remarks } = answer.get("step-result");
    if (!this.isRunning) return;
    this.tick.value = tick;
    for (const message of news) receive(message);
    if (remarks.length > 0) {
      this.remarks.value = [...this.remarks.value, ...remarks].slice(-KEPT_REMARKS);
    }
  }
}
