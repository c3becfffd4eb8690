import { signal } from "@preact/signals";
import { ChunkReader, type LoadedChunk } from "../film/chunk";
import type { Film } from "../film/film";
import { PythonWorker, Stopped } from "../python/client";
import { explainStop } from "../python/interruption";
import type { AskChunk, AskLastChange, AskState, LastChange, StateView } from "../python/messages";
import type { ReelSource } from "../python/protocol";

// A request that has been silent this long is dropped for a newer one, at the cost of a restart.
const STUCK_MS = 4000;
const NEAR_TICKS = 60;
const DEBOUNCE_MS = 70;

export type WantedChunk = Pick<AskChunk, "index" | "awaited">;

interface ChunkListener {
  /** The chunk so far, once it has the awaited tick. */
  onPart(loaded: LoadedChunk): void;
  /** It gets null if the program did not get as far as that chunk. */
  onEnd(index: number, loaded: LoadedChunk | null): void;
}

/**
 * The worker that lives while a reel is open. Of each kind, only the newest request is sent.
 * A chunk is filmed in short turns, so that neither a state nor another chunk has to wait for it.
 */
export class Inspector {
  readonly state = signal<StateView | null>(null);
  readonly problem = signal<string | null>(null);
  private isOpen = false;
  private nextState: AskState | null = null;
  private nextChunk: WantedChunk | null = null;
  /** The chunk that is begun and not finished. */
  private filming: { index: number; reader: ChunkReader; loaded: LoadedChunk | null } | null = null;
  private isChunksTurn = false;
  private nextChange: AskLastChange | null = null;
  private onChange: (found: LastChange | null) => void = () => {};
  private isAsking = false;
  private askedTick: number | null = null;
  private debounce = 0;
  private jumpedAt = -Infinity;
  private hasNewerRequest = false;
  private isWorking = false;
  private isClosed = false;
  private readonly timer = setInterval(() => this.restartIfStuck(), 1000);

  constructor(
    private readonly source: ReelSource,
    private readonly mayStart: Promise<unknown>,
    private readonly chunks: ChunkListener,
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
    if (!isScrubbing && this.film.waypoints.haveCome) ask();
    else this.debounce = window.setTimeout(ask, DEBOUNCE_MS);
  }

  /** With null, a chunk that is begun is still finished. */
  askChunk(wanted: WantedChunk | null): void {
    this.nextChunk = wanted;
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
    while (!this.isClosed && (this.nextChange || this.nextState || this.wantedChunk)) {
      try {
        await this.askNext(await this.openWorker());
      } catch (error) {
        if (!(error instanceof Stopped)) throw error;
        if (error.why !== "cancelled") this.problem.value = explainStop(error);
        if (error.why === "not-started") {
          this.nextChange = this.nextChunk = this.filming = this.nextState = null;
        }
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

  private get wantedChunk(): WantedChunk | null {
    return this.nextChunk ?? (this.filming && { index: this.filming.index });
  }

  private async askNext(worker: PythonWorker): Promise<void> {
    // Without waypoints, a state may take a seek that is too long for the picture to wait for.
    const chunkLeads = this.isChunksTurn || !this.film.waypoints.haveCome;
    const chunk = this.wantedChunk;
    const request = this.nextChange ?? (chunk && chunkLeads ? null : this.nextState);
    this.isChunksTurn = request !== null && chunk !== null;
    this.isAsking = true;
    if (request || chunk?.index !== this.filming?.index) this.hasNewerRequest = false;
    try {
      if (request) await this.ask(worker, request);
      else if (chunk) await this.filmForATurn(worker, chunk);
    } finally {
      this.isAsking = false;
    }
  }

  private ask(worker: PythonWorker, request: AskState | AskLastChange): Promise<void> {
    const { onChange } = this;
    if (request.kind === "ask-last-change") this.nextChange = null;
    else {
      this.nextState = null;
      request.waypoint = this.film.waypointBefore(request.tick);
    }
    return worker.stream(request, (message) => {
      if (message.kind === "last-change") onChange(message);
      if (message.kind === "state-view") {
        this.state.value = message;
        this.problem.value = null;
      }
    });
  }

  private async filmForATurn(worker: PythonWorker, wanted: WantedChunk): Promise<void> {
    const { index } = wanted;
    if (this.filming?.index !== index) {
      this.filming = { index, reader: new ChunkReader(this.film.latestAssets), loaded: null };
    }
    const { filming } = this;
    let isPaused = false;
    try {
      await worker.stream({ kind: "ask-chunk", ...wanted, may_pause: true }, (message, data) => {
        isPaused = message.kind === "chunk-paused";
        if (message.kind !== "chunk") return;
        filming.loaded = filming.reader.read(message, data);
        if (!message.complete) this.chunks.onPart(filming.loaded);
      });
    } finally {
      if (!isPaused) {
        this.filming = null;
        if (this.nextChunk?.index === index) this.nextChunk = null;
        this.chunks.onEnd(index, filming.loaded);
      }
    }
  }

  private restartIfStuck(): void {
    if (!this.worker || !this.isAsking) return;
    const isSilent = performance.now() - this.worker.heardAt > STUCK_MS;
    if (isSilent && this.hasNewerRequest) this.worker.end();
  }
}
