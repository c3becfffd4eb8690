import type { Message, Question } from "./messages";
import type { FromWorker, ReelSource, ToWorker } from "./protocol";
import workerUrl from "./worker.ts?worker&url";

export const PATIENCE_SECONDS = 60;
// Starting includes a download of some 15 MB.
const START_PATIENCE_SECONDS = 180;

export type OnMessage = (message: Message, data: Uint8Array<ArrayBuffer>) => void;

/** Why a worker ended before it had answered. */
export class Stopped extends Error {
  constructor(
    readonly why: "cancelled" | "stalled" | "died" | "not-started",
    detail = "",
  ) {
    super(detail);
  }
}

// A worker that is loaded by its URL would escape the page's content security policy.
const loaderUrl = URL.createObjectURL(
  new Blob([`import ${JSON.stringify(new URL(workerUrl, document.baseURI).href)};`], {
    type: "text/javascript",
  }),
);
const alive = new Set<PythonWorker>();

/** One Python in one worker, given one order at a time. Any failure ends it. */
export class PythonWorker {
  readonly started: Promise<void>;
  heardAt = performance.now();
  private readonly worker = new Worker(loaderUrl, { type: "module" });
  private stopped: Stopped | null = null;
  private order: { resolve(): void; reject(reason: Stopped): void; onMessage?: OnMessage } | null =
    null;
  private answering = false;
  private patience = START_PATIENCE_SECONDS;
  private watchdog = 0;

  constructor() {
    alive.add(this);
    this.worker.onmessage = (event) => this.receive(event.data);
    this.worker.onerror = (event) => this.fail(event.message || "its script did not load");
    this.started = this.whenDone();
    this.started.catch(() => {}); // whoever opens a reel with it hears of the failure
  }

  get hasEnded(): boolean {
    return this.stopped !== null;
  }

  async open(source: ReelSource): Promise<void> {
    await this.started;
    await this.send({ type: "open", source });
    this.answering = true;
    this.patience = PATIENCE_SECONDS;
  }

  ask(question: Question, onMessage: OnMessage): Promise<void> {
    return this.send({ type: "ask", question }, onMessage);
  }

  end(reason = new Stopped("cancelled")): void {
    this.stopped ??= reason;
    this.worker.terminate();
    this.worker.onmessage = null;
    clearTimeout(this.watchdog);
    alive.delete(this);
    this.order?.reject(this.stopped);
    this.order = null;
  }

  private send(order: ToWorker, onMessage?: OnMessage): Promise<void> {
    if (this.stopped) return Promise.reject(this.stopped);
    this.worker.postMessage(order);
    return this.whenDone(onMessage);
  }

  private whenDone(onMessage?: OnMessage): Promise<void> {
    this.rewindWatchdog();
    return new Promise((resolve, reject) => {
      this.order = { resolve, reject, onMessage };
    });
  }

  private receive(event: FromWorker): void {
    if (event.type === "message") {
      this.rewindWatchdog();
      this.order?.onMessage?.(JSON.parse(event.json), event.data);
    } else if (event.type === "done") {
      clearTimeout(this.watchdog);
      this.order?.resolve();
      this.order = null;
    } else {
      this.fail(event.problem);
    }
  }

  private fail(problem: string): void {
    this.end(new Stopped(this.answering ? "died" : "not-started", problem));
  }

  private rewindWatchdog(): void {
    this.heardAt = performance.now();
    clearTimeout(this.watchdog);
    this.watchdog = window.setTimeout(() => {
      if (this.answering) this.end(new Stopped("stalled"));
      else this.fail(`it was not ready after ${this.patience} seconds`);
    }, this.patience * 1000);
  }
}

let spare: PythonWorker | null = null;

/** Starts a Python before it is needed. */
export function warmUp(): PythonWorker {
  if (!spare || spare.hasEnded) spare = new PythonWorker();
  return spare;
}

export function takeWorker(): PythonWorker {
  const worker = warmUp();
  spare = null;
  return worker;
}

addEventListener("pagehide", () => {
  for (const worker of alive) worker.end();
});
