import { effect, signal, untracked } from "@preact/signals";
import { ChunkReader, type LoadedChunk } from "../film/chunk";
import { PythonWorker, Stopped } from "../python/client";
import { explainStop } from "../python/interruption";
import type { ReelSource } from "../python/protocol";
import type { Verification } from "./verification";

// The verifier, the inspector and the page need a core each. With fewer, it waits for the verdict.
const CORES_TO_RUN_BESIDE = 4;

/** The replay that draws the film which the verifier of a long reel has left out. */
export class FilmReplay {
  readonly phase = signal<"waiting" | "running" | "stopped" | "done">("waiting");
  readonly reached = signal(0);
  /** Why it has stopped, unless the user wanted that. */
  readonly problem = signal<string | null>(null);
  private worker: PythonWorker | null = null;
  private readonly stopFollowing;

  constructor(
    private readonly source: ReelSource,
    private readonly verification: Verification,
    private readonly onChunk: (loaded: LoadedChunk) => void,
    private readonly onDone: () => void,
  ) {
    this.stopFollowing = effect(() => {
      const verdict = verification.verdict.value;
      if (!verification.hasStoppedDrawing.value) return;
      const hasCore = verdict !== null || navigator.hardwareConcurrency >= CORES_TO_RUN_BESIDE;
      if (verdict === "interrupted") this.stop();
      else if (hasCore && this.phase.peek() === "waiting") untracked(() => this.run());
    });
  }

  /** It has a new Python, since another replay may have left something in the program's modules. */
  async run(): Promise<void> {
    const [worker, chunks] = [new PythonWorker(), new ChunkReader()];
    this.worker = worker;
    this.phase.value = "running";
    this.problem.value = null;
    try {
      await worker.open(this.source);
      await worker.stream({ kind: "ask-film" }, (message, data) => {
        if (message.kind !== "chunk") return;
        this.onChunk(chunks.read(message, data));
        this.reached.value = Math.max(this.reached.peek(), message.last);
      });
      this.onDone();
      this.phase.value = "done";
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      if (error.why === "cancelled") return;
      this.problem.value = explainStop(error, true, this.verification.python);
      this.phase.value = "stopped";
    } finally {
      worker.end();
    }
  }

  /** It does not start by itself after this. */
  stop(): void {
    this.worker?.end();
    if (this.phase.peek() !== "done") this.phase.value = "stopped";
  }

  close(): void {
    this.stopFollowing();
    this.stop();
  }
}
