import { signal } from "@preact/signals";
import { LoadedChunk } from "../film/chunk";
import type { Film } from "../film/film";
import { PythonWorker, Stopped } from "../python/client";
import { explainStop } from "../python/interruption";
import type { AskChunk, AskLastChange, AskState, LastChange, StateView } from "../python/messages";
import type { ReelSource } from "../python/protocol";

// A request that has been silent this long is dropped for a newer one, at the cost of a restart.
const STUCK_MS = 4000;
const NEAR_TICKS = 60;
const DEBOUNCE_MS = 70;

/** The worker that lives while a reel is open. Of each kind, only the newest request is sent. */
export class Inspector {
  readonly state = signal<StateView | null>(null);
  readonly problem = signal<string | null>(null);
  private isOpen = false;
  private nextState: AskState | null = null;
  private nextChunk: AskChunk | null = null;
  private nextChange: AskLastChange | null = null;
  private onChange: (found: LastChange | null) => void = () => {};
  private asking: AskState | AskChunk | AskLastChange | null = null;
  private askedTick: number | null = null;
  private debounce = 0;
  private jumpedAt = -Infinity;
  private hasNewerRequest = false;
  private isWorking = false;
  private isClosed = false;
  private readonly timer = setInterval(() => this.restartIfStuck(), 1000);

  /** `onChunk` gets null if the program did not get as far as that chunk. */
  constructor(
    private readonly source: ReelSource,
    private readonly mayStart: Promise<unknown>,
    private readonly onChunk: (index: number, loaded: LoadedChunk | null) => void,
    private readonly film: Film,
    /** A Python that has been starting since before the reel had proved sound, if there is one. */
    private worker: PythonWorker | null,
  ) {}

  askState(request: Omit<AskState, "kind" | "waypoint">): void {
    const ask = () => {
      this.askedTick = request.tick;
      this.nextState = { kind: "ask-state", ...request };
      this.hasNewerRequest = true;
      this.work();
    };
    // Playing on is cheap. A jump is a seek, so all but the first wait for the scrubbing to pause.
    const ahead = request.tick - (this.askedTick ?? request.tick);
    clearTimeout(this.debounce);
    if (ahead >= 0 && ahead <= NEAR_TICKS) {
      ask();
      return;
    }
    const isScrubbing = performance.now() - this.jumpedAt < DEBOUNCE_MS;
    this.jumpedAt = performance.now();
    // A long seek would hold up the one that is really wanted.
    if (!isScrubbing && this.film.hasWaypointsAround(request.tick)) ask();
    else this.debounce = window.setTimeout(ask, DEBOUNCE_MS);
  }

  askChunk(index: number | null): void {
    const isUnderWay = this.asking?.kind === "ask-chunk" && this.asking.index === index;
    this.nextChunk = index === null || isUnderWay ? null : { kind: "ask-chunk", index };
    this.work();
  }

  /** Gives null if a newer request took its place, or if Python stopped. */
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
    clearTimeout(this.debounce);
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
    const request = this.nextChange ?? this.nextChunk ?? this.nextState;
    if (!request) return;
    const { onChange } = this;
    if (request.kind === "ask-last-change") this.nextChange = null;
    else if (request.kind === "ask-chunk") this.nextChunk = null;
    else this.nextState = null;

    if (request.kind === "ask-state") request.waypoint = this.film.waypointBefore(request.tick);
    this.asking = request;
    this.hasNewerRequest = false;
    let loaded: LoadedChunk | null = null;
    try {
      await worker.stream(request, (message, data) => {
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
      if (request.kind === "ask-chunk") this.onChunk(request.index, loaded);
    }
  }

  private restartIfStuck(): void {
    if (!this.worker || !this.asking) return;
    const isSilent = performance.now() - this.worker.heardAt > STUCK_MS;
    if (isSilent && this.hasNewerRequest) this.worker.end();
  }
}
