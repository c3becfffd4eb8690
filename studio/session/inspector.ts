import { signal } from "@preact/signals";
import { LoadedChunk } from "../film/chunk";
import type { Film } from "../film/film";
import { PythonWorker, Stopped } from "../python/client";
import { explainStop } from "../python/interruption";
import type { AskChunk, AskLastChange, AskState, LastChange, StateView } from "../python/messages";
import type { ReelSource } from "../python/protocol";

// A question that has been silent this long gives way to a newer one, at the cost of a restart.
const GIVE_WAY_MS = 4000;
const NEAR_TICKS = 60;
const SETTLE_MS = 70;

/** The worker that lives while a reel is open. Of each kind, only the newest question is asked. */
export class Inspector {
  readonly state = signal<StateView | null>(null);
  readonly problem = signal<string | null>(null);
  private worker: PythonWorker | null = null;
  private isOpen = false;
  private nextState: AskState | null = null;
  private nextChunk: AskChunk | null = null;
  private nextChange: AskLastChange | null = null;
  private onChange: (found: LastChange | null) => void = () => {};
  private asking: AskState | AskChunk | AskLastChange | null = null;
  private askedTick: number | null = null;
  private settling = 0;
  private jumpedAt = -Infinity;
  private hasNewerQuestion = false;
  private isWorking = false;
  private isClosed = false;
  private readonly timer = setInterval(() => this.giveWay(), 1000);

  /** `onChunk` gets null if the program did not get as far as that chunk. */
  constructor(
    private readonly source: ReelSource,
    private readonly mayStart: Promise<unknown>,
    private readonly onChunk: (index: number, loaded: LoadedChunk | null) => void,
    private readonly film: Film,
  ) {}

  /** Takes over a Python that has been starting since before the reel had proved sound. */
  adopt(worker: PythonWorker): void {
    this.worker = worker;
  }

  askState(question: Omit<AskState, "kind" | "waypoint">): void {
    const ask = () => {
      this.askedTick = question.tick;
      this.nextState = { kind: "ask-state", ...question };
      this.hasNewerQuestion = true;
      this.work();
    };
    // Playing on is cheap. A jump is a seek, so all but the first wait for the scrubbing to pause.
    const ahead = question.tick - (this.askedTick ?? question.tick);
    clearTimeout(this.settling);
    if (ahead >= 0 && ahead <= NEAR_TICKS) {
      ask();
      return;
    }
    const isScrubbing = performance.now() - this.jumpedAt < SETTLE_MS;
    this.jumpedAt = performance.now();
    // A long seek would hold up the one that is really wanted.
    if (!isScrubbing && this.film.hasWaypointsAround(question.tick)) ask();
    else this.settling = window.setTimeout(ask, SETTLE_MS);
  }

  askChunk(index: number | null): void {
    const isUnderWay = this.asking?.kind === "ask-chunk" && this.asking.index === index;
    this.nextChunk = index === null || isUnderWay ? null : { kind: "ask-chunk", index };
    this.work();
  }

  /** Gives null if a newer question took its place, or if Python stopped. */
  findChange(address: string, before: number): Promise<LastChange | null> {
    this.onChange(null);
    this.nextChange = { kind: "ask-last-change", address, before };
    this.work();
    return new Promise((resolve) => {
      this.onChange = resolve;
    });
  }

  close(): void {
    this.isClosed = true;
    clearInterval(this.timer);
    clearTimeout(this.settling);
    this.worker?.end();
  }

  private async work(): Promise<void> {
    if (this.isWorking) return;
    this.isWorking = true;
    await this.mayStart;
    while (!this.isClosed && (this.nextChange || this.nextChunk || this.nextState)) {
      try {
        await this.askNext(await this.openWorker());
      } catch (error) {
        if (!(error instanceof Stopped)) throw error;
        if (error.why !== "cancelled") this.problem.value = explainStop(error);
        if (error.why === "not-started") this.nextChange = this.nextChunk = this.nextState = null;
        if (!this.nextChange) this.onChange(null);
      }
    }
    this.isWorking = false;
  }

  private async openWorker(): Promise<PythonWorker> {
    if (!this.worker || this.worker.hasEnded) {
      this.worker = new PythonWorker();
      this.isOpen = false;
    }
    if (!this.isOpen) await this.worker.open(this.source);
    this.isOpen = true;
    return this.worker;
  }

  private async askNext(worker: PythonWorker): Promise<void> {
    const question = this.nextChange ?? this.nextChunk ?? this.nextState;
    if (!question) return;
    const { onChange } = this;
    if (question.kind === "ask-last-change") this.nextChange = null;
    else if (question.kind === "ask-chunk") this.nextChunk = null;
    else this.nextState = null;

    if (question.kind === "ask-state") question.waypoint = this.film.waypointBefore(question.tick);
    this.asking = question;
    this.hasNewerQuestion = false;
    let loaded: LoadedChunk | null = null;
    try {
      await worker.ask(question, (message, data) => {
        if (message.kind === "chunk")
          loaded = new LoadedChunk(message, data, this.film.latestAssets);
        if (message.kind === "last-change") onChange(message);
        if (message.kind === "state-view") {
          this.state.value = message;
          this.problem.value = null;
        }
      });
    } finally {
      this.asking = null;
      if (question.kind === "ask-chunk") this.onChunk(question.index, loaded);
    }
  }

  private giveWay(): void {
    if (!this.worker || !this.asking) return;
    const isSilent = performance.now() - this.worker.heardAt > GIVE_WAY_MS;
    if (isSilent && this.hasNewerQuestion) this.worker.end();
  }
}
