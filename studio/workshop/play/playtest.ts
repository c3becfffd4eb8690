import { signal } from "@preact/signals";
import type { Connection, Intent, RoomMessage } from "../../play/connection";
import type { Answer } from "../../python/answer";
import type { PlayStart, Remark } from "../../python/messages";
import { delay } from "../../ui/delay";
import { randomId } from "../../ui/random-id";
import type { WorkshopClient } from "../state/client";
import { guardRecording, keepReel, type PlayedReel } from "../state/kept-reels";
import { showFailure } from "../state/notices";

// After a longer stall, the room goes on where it was and does not race to catch up.
const MOST_SECONDS_BEHIND = 0.5;
const KEPT_REMARKS = 100;
// What a crash of the page or of its Python can cost the recording.
const KEEP_EVERY_MS = 5000;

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
  private reel: Promise<PlayedReel> | null = null;
  private readonly id = randomId();
  private endGuard?: () => void;
  private keptAt = performance.now();

  constructor(
    readonly client: WorkshopClient,
    readonly playing: PlayStart,
    private readonly reelName?: string,
  ) {
    this.rate = playing.rate;
  }

  open(receive: (message: RoomMessage) => void): () => void {
    receive({ ...this.playing, kind: "welcome" });
    this.startedAt = performance.now();
    this.isRunning = true;
    this.endGuard ??= guardRecording();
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

  /** Seals the reel, and keeps it. */
  finish(): Promise<PlayedReel> {
    this.isRunning = false;
    this.reel ??= this.client
      .ask({ kind: "stop-play" })
      .then((answer) => this.keep(answer, true))
      .finally(this.endGuard);
    return this.reel;
  }

  private async keep(answer: Answer, isSealed: boolean): Promise<PlayedReel> {
    const name = this.reelName ?? answer.get("file-reply").name;
    const about = { id: this.id, name, tick: this.tick.value, savedAt: Date.now(), isSealed };
    const isStored = await keepReel(about, answer.data.buffer);
    return { file: new File([answer.data], name), isStored };
  }

  private async keepSoFar(): Promise<void> {
    this.keptAt = performance.now();
    this.keep(await this.client.ask({ kind: "ask-progress" }), false);
  }

  private get ticksDue(): number {
    return Math.floor(((performance.now() - this.startedAt) / 1000) * this.rate);
  }

  private async run(receive: (message: RoomMessage) => void): Promise<void> {
    while (this.isRunning) {
      const due = this.ticksDue;
      if (document.hidden) this.ticksDone = due;
      if (due <= this.ticksDone) await this.nextTick();
      else if (performance.now() - this.keptAt > KEEP_EVERY_MS) await this.keepSoFar();
      else await this.step(due, receive);
    }
  }

  private nextTick(): Promise<void> {
    const at = this.startedAt + ((this.ticksDone + 1) / this.rate) * 1000;
    return delay(Math.ceil(at - performance.now()));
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
    this.tick.value = tick;
    if (!this.isRunning) return;
    for (const message of news) receive(message);
    if (remarks.length > 0) {
      this.remarks.value = [...this.remarks.value, ...remarks].slice(-KEPT_REMARKS);
    }
  }
}
