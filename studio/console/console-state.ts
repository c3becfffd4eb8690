import { signal } from "@preact/signals";
import { PythonWorker, Stopped } from "../python/client";
import { explainStop } from "../python/interruption";
import type { ReelSource } from "../python/protocol";
import type { ConsoleHistory, Entry } from "./protocol";

const MOST_ENTRIES = 200;
const STOPPED = "Stopped. Python starts anew, without the names that you defined.";
const CUT_SHORT = { text: "It had not finished.", failed: true };

/** The console's entries, and the Python that runs them. */
export class ConsoleState {
  readonly tick = signal(0);
  readonly entries = signal<Entry[]>([]);
  readonly draft = signal("");
  readonly isReady = signal(false);
  readonly isBusy = signal(false);
  /** Why Python did not start. */
  readonly problem = signal<string | null>(null);
  private hasMoved = false;
  private python;

  constructor(
    private readonly reel: ReelSource,
    { entries, draft }: ConsoleHistory,
  ) {
    const last = entries.at(-1);
    if (last) {
      const ended = { ...last, output: last.output ?? CUT_SHORT, isBeforeRestart: true };
      this.entries.value = entries.with(-1, ended);
    }
    this.draft.value = draft;
    this.python = this.start();
  }

  get history(): ConsoleHistory {
    return { entries: this.entries.value, draft: this.draft.value };
  }

  moveTo(tick: number): void {
    this.hasMoved ||= tick !== this.tick.value;
    this.tick.value = tick;
  }

  async run(source: string): Promise<void> {
    const entry: Entry = { source, tick: this.tick.value, output: null };
    const earlier = this.entries.value.slice(1 - MOST_ENTRIES);
    this.entries.value = [...earlier, entry];
    this.isBusy.value = true;
    const output = await this.answerTo(entry);
    this.entries.value = [...earlier, { ...entry, output }];
    this.isBusy.value = false;
  }

  stop(): void {
    this.python.worker.end();
  }

  private start() {
    const worker = new PythonWorker();
    this.isReady.value = false;
    const opened = worker.open(this.reel).then(() => {
      worker.allowSilence(Infinity); // the user decides how long is too long
      this.isReady.value = true;
    });
    opened.catch((error) => {
      if (error.why !== "cancelled") this.problem.value = explainStop(error);
    });
    return { worker, opened };
  }

  private async answerTo({ source, tick }: Entry): Promise<Entry["output"]> {
    const request = { kind: "ask-console" as const, source, tick, has_moved: this.hasMoved };
    this.hasMoved = false;
    try {
      await this.python.opened;
      const answer = await this.python.worker.ask(request);
      return answer.get("console-output");
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      if (error.why === "not-started") return { text: "It was not run.", failed: true };
      this.python = this.start();
      return { text: error.why === "cancelled" ? STOPPED : explainStop(error), failed: true };
    }
  }
}
