import { edition } from "../edition";
import { Answer, type Reply } from "./answer";
import { otherConnection } from "./choice";
import type { StudioRequest, WorkshopRequest } from "./messages";
import type { Connect, Link, NamedBlob, ReelSource, WorkerCommand, WorkerEvent } from "./protocol";
import { server } from "./server";

export const SILENCE_SECONDS = server.timeout;
// Starting includes a download of some 15 MB.
const START_SECONDS = 180;

type OnMessage = (message: Reply, data: Uint8Array<ArrayBuffer>) => void;

/** The error of a worker that ended before it had answered. */
export class Stopped extends Error {
  constructor(
    readonly why: "cancelled" | "stalled" | "died" | "not-started",
    detail = "",
  ) {
    super(detail);
  }
}

const alive = new Set<PythonWorker>();

/** One Python in one worker, given one command at a time. Any failure ends it. */
export class PythonWorker {
  started!: Promise<unknown>;
  heardAt = performance.now();
  /** Its reel has left something behind that rules out `reopen`. */
  isSpent = false;
  private link!: Link;
  private stopped: Stopped | null = null;
  private command: (PromiseWithResolvers<boolean> & { onMessage?: OnMessage }) | null = null;
  private answering = false;
  private silenceLimit = START_SECONDS;
  private watchdog = 0;

  constructor(connect = edition.connect) {
    alive.add(this);
    this.connect(connect);
  }

  get hasEnded(): boolean {
    return this.stopped !== null;
  }

  /** It first moves to the Python that answers for this reel, if that is another. */
  async open(source: ReelSource, other?: ReelSource): Promise<void> {
    // A film knows nothing of a second reel.
    const elsewhere = other && source.local?.film ? null : otherConnection(source);
    if (elsewhere && !this.stopped) {
      this.link.close();
      this.command?.resolve(true);
      this.connect(elsewhere);
    }
    await this.started;
    await this.send({ type: "open", source, other });
    this.answering = true;
    this.silenceLimit = SILENCE_SECONDS;
  }

  /** Says whether `reopen` and `streamRow` can follow. Only a Python in the page takes these. */
  keepProgram(): Promise<boolean> {
    return this.send({ type: "keep" });
  }

  /** Says whether this Python can answer for that reel as a new one would. */
  reopen(source: ReelSource): Promise<boolean> {
    return this.send({ type: "reopen", source });
  }

  async tryToInstall(files: NamedBlob[]): Promise<void> {
    await this.started;
    await this.send({ type: "try", files });
  }

  /** How many seconds of silence end this worker, from now on. */
  allowSilence(seconds: number): void {
    this.silenceLimit = seconds;
    if (this.command) this.rewindWatchdog();
  }

  /** Hands over each reply as it comes, and keeps none. */
  async stream(request: StudioRequest, onMessage: OnMessage): Promise<void> {
    await this.send({ type: "ask", request }, onMessage);
  }

  /** Verifies a further reel of a library. */
  async streamRow(source: ReelSource, name: string, onMessage: OnMessage): Promise<void> {
    await this.send({ type: "row", source, name }, onMessage);
  }

  ask(request: StudioRequest): Promise<Answer> {
    return this.collect({ type: "ask", request });
  }

  /** The workshop needs no open reel. */
  async askWorkshop(request: WorkshopRequest, file?: Blob): Promise<Answer> {
    await this.started;
    if (!this.answering) this.silenceLimit = SILENCE_SECONDS;
    this.answering = true;
    return this.collect({ type: "workshop", request, file });
  }

  end(reason = new Stopped("cancelled")): void {
    if (this.stopped) return;
    this.stopped = reason;
    this.link.close();
    clearTimeout(this.watchdog);
    alive.delete(this);
    this.command?.reject(this.stopped);
    this.command = null;
  }

  private connect(connect: Connect): void {
    const link: Link = connect((event) => link === this.link && this.receive(event));
    this.link = link;
    this.started = this.whenDone();
    this.started.catch(() => {}); // whoever opens a reel with it hears of the failure
  }

  private async collect(command: WorkerCommand): Promise<Answer> {
    const answer = new Answer();
    await this.send(command, answer.add);
    return answer;
  }

  /** Gives false if the command was declined. */
  private send(command: WorkerCommand, onMessage?: OnMessage): Promise<boolean> {
    if (this.stopped) return Promise.reject(this.stopped);
    this.link.send(command);
    return this.whenDone(onMessage);
  }

  private whenDone(onMessage?: OnMessage): Promise<boolean> {
    this.rewindWatchdog();
    this.command = { ...Promise.withResolvers<boolean>(), onMessage };
    return this.command.promise;
  }

  private receive(event: WorkerEvent): void {
    if (this.stopped) return;
    if (event.type === "message") {
      this.rewindWatchdog();
      this.command?.onMessage?.(JSON.parse(event.json), event.data);
    } else if (event.type === "done") {
      clearTimeout(this.watchdog);
      this.isSpent = event.isSpent === true;
      this.command?.resolve(!event.isDeclined);
      this.command = null;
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
    if (this.silenceLimit === Infinity) return;
    this.watchdog = window.setTimeout(() => {
      if (this.answering) this.end(new Stopped("stalled"));
      else this.fail(`it was not ready after ${this.silenceLimit} seconds`);
    }, this.silenceLimit * 1000);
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
