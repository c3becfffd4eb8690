import { signal } from "@preact/signals";
import type { Connection, Intent, RoomMessage } from "../../play/connection";
import type { PlayStart, Remark } from "../../python/messages";
import type { WorkshopClient } from "../state/client";
import { showFailure } from "../state/notices";

// After a longer stall, the room goes on where it was and does not race to catch up.
const MOST_SECONDS_BEHIND = 0.5;
const KEPT_REMARKS = 100;

/** A room that runs in the worker. The page is its clock. */
export class Playtest implements Connection {
  readonly rate: number;
  readonly tick = signal(0);
  readonly remarks = signal<Remark[]>([]);
  readonly trouble = signal<string | null>(null);
  /** Each with the tick of the page's clock at which it came, so that a stall shortens no step. */
  private waiting: { intent: Intent; clockTick: number }[] = [];
  private startedAt = 0;
  private ticksDone = 0;
  private isRunning = false;
  private reel: Promise<File> | null = null;

  constructor(
    readonly client: WorkshopClient,
    readonly playing: PlayStart,
  ) {
    this.rate = playing.rate;
  }

  open(receive: (message: RoomMessage) => void): () => void {
    receive({ ...this.playing, kind: "welcome" });
    this.startedAt = performance.now();
    this.isRunning = true;
    this.run(receive).catch((error) => {
      this.trouble.value = "The room has stopped.";
      showFailure(error);
    });
    return () => (this.isRunning = false);
  }

  send(intent: Intent): void {
    this.waiting.push({ intent, clockTick: this.ticksDue });
  }

  asset(name: string): Promise<ArrayBuffer> {
    return this.client.asset(name);
  }

  /** Gives the sealed reel. */
  finish(): Promise<File> {
    this.isRunning = false;
    this.reel ??= this.client.ask({ kind: "stop-play" }).then(({ file }) => file);
    return this.reel;
  }

  private get ticksDue(): number {
    return Math.floor(((performance.now() - this.startedAt) / 1000) * this.rate);
  }

  private async run(receive: (message: RoomMessage) => void): Promise<void> {
    while (this.isRunning) {
      const due = this.ticksDue;
      if (document.hidden) this.ticksDone = due;
      if (due > this.ticksDone) await this.step(due, receive);
      else await this.nextTick();
    }
  }

  private nextTick(): Promise<void> {
    const at = this.startedAt + ((this.ticksDone + 1) / this.rate) * 1000;
    return new Promise((resolve) => setTimeout(resolve, Math.ceil(at - performance.now())));
  }

  private async step(due: number, receive: (message: RoomMessage) => void): Promise<void> {
    const first = Math.max(this.ticksDone, due - Math.ceil(MOST_SECONDS_BEHIND * this.rate));
    const intents = this.waiting
      .filter(({ clockTick }) => clockTick <= first)
      .map(({ intent }) => intent);
    this.waiting = this.waiting.slice(intents.length);
    this.ticksDone = Math.min(due, this.waiting[0]?.clockTick ?? due);
    const answer = await this.client.ask({ kind: "step", intents, ticks: this.ticksDone - first });
    const { tick, news, remarks } = answer.get("step-result");
    if (!this.isRunning) return;
    this.tick.value = tick;
    for (const message of news) receive(message);
    if (remarks.length > 0) {
      this.remarks.value = [...this.remarks.value, ...remarks].slice(-KEPT_REMARKS);
    }
  }
}
