import { signal } from "@preact/signals";
import { explainStop } from "../model/interruption";
import { PythonWorker, Stopped } from "../python/client";
import type { ConsoleOutput } from "../python/messages";
import type { ReelSource } from "../python/protocol";

const MOST_ENTRIES = 200;
const STOPPED = "Stopped. Python starts anew, without the names that you defined.";

export interface Entry {
  source: string;
  tick: number;
  output: Omit<ConsoleOutput, "kind"> | null;
}

/** What was typed and answered, and the Python that answers. */
export class Shell {
  readonly tick = signal(0);
  readonly entries = signal<Entry[]>([]);
  readonly isReady = signal(false);
  readonly isBusy = signal(false);
  private python;

  constructor(private readonly reel: ReelSource) {
    this.python = this.start();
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
    opened.catch(() => {}); // the next entry hears of it
    return { worker, opened };
  }

  private async answerTo({ source, tick }: Entry): Promise<Entry["output"]> {
    let output = null;
    try {
      await this.python.opened;
      await this.python.worker.ask({ kind: "console", source, tick }, (message) => {
        if (message.kind === "console") output = message;
      });
      return output;
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      this.python = this.start();
      return { text: error.why === "cancelled" ? STOPPED : explainStop(error), failed: true };
    }
  }
}
