import { computed, signal } from "@preact/signals";
import { messageOf } from "../edition";
import { ChunkReader, type LoadedChunk } from "../film/chunk";
import type { Reply } from "../python/answer";
import { pythonOf } from "../python/choice";
import { PythonWorker, Stopped } from "../python/client";
import { explainStop } from "../python/interruption";
import type {
  Conclusion,
  Download,
  Outline,
  OutlineGrowth,
  Progress,
  SeriesView,
  StateView,
} from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { Verifier } from "../python/verifier";
import { AppTranscript } from "../transcript/transcript";
import { delay } from "../ui/delay";
import { Following } from "./following";

// Reading a reel this long takes a good part of the time that a second Python needs to start.
const LONG_REEL_TICKS = 10_000;

interface Listener {
  onOutline(outline: Outline): void;
  onGrowth(growth: OutlineGrowth): void;
  onChunk(loaded: LoadedChunk): void;
  onFirstState(state: StateView): void;
  /** `unpacked` is the series itself, if the file is an archive that holds it. */
  onSeries(view: SeriesView, unpacked: Blob | null): void;
  onEnd(): void;
}

/** One run of the verifier, in a worker that answers nothing else meanwhile. */
export class Verification {
  readonly phase = signal<"starting" | Progress["phase"]>("starting");
  readonly ticksChecked = signal(0);
  /** The tick that has been run. After a divergence, it moves on while `ticksChecked` stays. */
  readonly reached = signal(0);
  /** Null until the program has been constructed. */
  readonly draws = signal<boolean | null>(null);
  readonly isPlayable = signal(false);
  /** The chunk that is being filmed. */
  readonly filming = signal(0);
  /** The verifier stops drawing a long reel, so that the verdict comes sooner. */
  readonly hasStoppedDrawing = signal(false);
  readonly transcript = new AppTranscript();
  /** For a series: those of the takes that are done, by their numbers. */
  readonly takeVerdicts = signal(new Map<number, Conclusion["verdict"]>());
  readonly conclusion = signal<Conclusion | null>(null);
  readonly stopped = signal<Stopped | null>(null);
  readonly verdict = computed(() =>
    this.stopped.value ? "interrupted" : (this.conclusion.value?.verdict ?? null),
  );
  readonly message = computed(() =>
    this.stopped.value
      ? explainStop(this.stopped.value, true, this.python)
      : messageOf(this.conclusion.value),
  );
  readonly following: Following = new Following(() => this.verdict.value !== null);
  /** In seconds, between two signs of life from the running program. */
  longestSilence = 0;
  readonly ended: Promise<void>;
  private readonly verifier: Verifier;
  private secondWorker: PythonWorker | null = null;
  private hasOutline = false;
  private checkpointsChecked = 0;
  private heardAt = 0;
  private readonly chunks = new ChunkReader();

  constructor(
    private readonly source: ReelSource,
    private readonly listener: Listener,
  ) {
    this.verifier = new Verifier(source);
    this.ended = this.run();
  }

  /** Other work waits for this, so that a short reel has the processor to itself. */
  endedOrAfter(milliseconds: number): Promise<unknown> {
    return Promise.race([this.ended, delay(milliseconds)]);
  }

  /** The second Python that was started while a long reel was being read. The taker ends it. */
  takeSecondWorker(): PythonWorker | null {
    const { secondWorker } = this;
    this.secondWorker = null;
    return secondWorker;
  }

  cancel(): void {
    this.verifier.end();
  }

  /** Where it runs. `none` is the film of a check that was made elsewhere. */
  get python() {
    return pythonOf(this.source);
  }

  /** The conclusion, also of a verification that was stopped. */
  async described(): Promise<Conclusion> {
    return this.conclusion.value ?? this.describeInterruption();
  }

  async report(withDetails: boolean): Promise<Download> {
    const conclusion = await this.described();
    return withDetails ? conclusion.detailed : conclusion.shareable;
  }

  private async run(): Promise<void> {
    try {
      const worker = await this.verifier.open();
      this.phase.value = "reading";
      await worker.stream({ kind: "ask-verdict" }, (message, data) => this.receive(message, data));
      this.verifier.finish();
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      if (!this.conclusion.value) this.stopped.value = error;
    } finally {
      this.verifier.end();
      this.takeSecondWorker()?.end();
      this.listener.onEnd();
    }
  }

  private receive(message: Reply, data: Uint8Array<ArrayBuffer>): void {
    const now = performance.now();
    if (this.draws.value !== null) {
      this.longestSilence = Math.max(this.longestSilence, (now - this.heardAt) / 1000);
    }
    this.heardAt = now;
    switch (message.kind) {
      case "outline":
        this.hasOutline = true;
        this.phase.value = "checking";
        this.listener.onOutline(message);
        break;
      case "outline-growth":
        this.listener.onGrowth(message);
        break;
      case "live-status":
        this.following.receiveStatus(message);
        break;
      case "start-anew":
        this.following.mustStartAnew.value = true;
        break;
      case "series-view":
        this.phase.value = "checking";
        this.listener.onSeries(message, data.length > 0 ? new Blob([data]) : null);
        break;
      case "take-verdict":
        this.takeVerdicts.value = new Map(this.takeVerdicts.value).set(
          message.number,
          message.verdict,
        );
        break;
      case "program-status":
        this.draws.value = message.draws;
        this.isPlayable.value = message.playable ?? false;
        break;
      case "transcript-part":
        this.transcript.add(message);
        break;
      case "state-view":
        this.listener.onFirstState(message);
        break;
      case "progress":
        this.phase.value = message.phase;
        // The second worker is taken with the outline, so a later one would never be used.
        if (!this.hasOutline && message.phase === "reading" && message.tick > LONG_REEL_TICKS) {
          this.secondWorker ??= new PythonWorker();
        }
        if (message.phase !== "checking") break;
        this.reached.value = message.tick;
        this.ticksChecked.value = message.ticks_checked ?? 0;
        this.checkpointsChecked = message.checkpoints_checked ?? 0;
        break;
      case "chunk":
        this.listener.onChunk(this.chunks.read(message, data));
        this.following.receiveChunk(message);
        this.filming.value = message.index + (message.complete ? 1 : 0);
        this.hasStoppedDrawing.value = !message.is_drawn;
        break;
      case "conclusion":
        this.listener.onEnd();
        this.ticksChecked.value = message.ticks_checked;
        this.conclusion.value = message;
    }
  }

  /** Reports come from Python, so this one takes a short-lived worker that runs no program. */
  private async describeInterruption(): Promise<Conclusion> {
    const worker = new PythonWorker();
    const request = {
      kind: "ask-interrupted" as const,
      message: explainStop(this.stopped.value ?? new Stopped("cancelled"), false, this.python),
      ticks_checked: this.ticksChecked.value,
      checkpoints_checked: this.checkpointsChecked,
    };
    try {
      await worker.open(this.source);
      return (await worker.ask(request)).get("conclusion");
    } finally {
      worker.end();
    }
  }
}
