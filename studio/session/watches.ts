import { batch, signal } from "@preact/signals";
import { COLORS } from "../film/colors";
import { clamp } from "../math/geometry";
import { PythonWorker, SILENCE_SECONDS, Stopped } from "../python/client";
import { explainStop } from "../python/interruption";
import type { ReelSource } from "../python/protocol";
import { recordingOf } from "../python/recordings";
import { number } from "../ui/format";
import type { Verification } from "./verification";
import { Watch, type WatchRequest } from "./watch";

const LEAST_SILENCE_SECONDS = 10;
const SILENCE_FACTOR = 3;
// Each is a process that replays beside the recorded program.
const MOST_FOLLOWERS = 3;

/** What outlasts a new verification. `endless` says why the watch was stopped. */
export interface KeptWatch {
  request: WatchRequest;
  color: string;
  endless: string | null;
}

/** A reel's watches. They run one at a time in their own worker, which an endless loop may end. */
export class Watches {
  readonly all = signal<Watch[]>([]);
  private worker: { python: PythonWorker; opened: Promise<void>; isUsed?: boolean } | null = null;
  private running: Watch | null = null;
  private isClosed = false;
  /** The watches of a running recording end only with it, so each has a worker of its own. */
  private readonly followers = new Map<Watch, PythonWorker>();

  constructor(
    private readonly source: ReelSource,
    private readonly verification: Verification,
  ) {}

  /** Those that have something to plot, or may yet. */
  get plotted(): Watch[] {
    return this.all.value.filter((watch) => !watch.isBlank.value);
  }

  add(request: WatchRequest): void {
    const isSame = ({ request: other }: Watch) =>
      other.label === request.label && other.as_truth === request.as_truth;
    if (this.all.value.some((watch) => isSame(watch) && !watch.problem.value)) return;
    // A mistyped expression gives way to the next try.
    const kept = this.all.value.filter((watch) => !isSame(watch) && !watch.isBlank.value);
    const free = COLORS.find((color) => kept.every((watch) => watch.color !== color));
    const color = free ?? (COLORS[kept.length % COLORS.length] as string);
    this.all.value = [...kept, new Watch(request, color)];
    this.work();
  }

  kept(): KeptWatch[] {
    return this.all.value.map(({ request, color, isEndless, problem }) => ({
      request,
      color,
      endless: isEndless.value ? problem.value : null,
    }));
  }

  /** An endless watch stays stopped, since it would hold up the others after every save. */
  restore(kept: KeptWatch[]): void {
    this.all.value = kept.map(({ request, color, endless }) => {
      const watch = new Watch(request, color);
      watch.problem.value = endless;
      watch.isDone.value = watch.isBlank.value = watch.isEndless.value = endless !== null;
      return watch;
    });
    this.work();
  }

  remove(watch: Watch): void {
    this.all.value = this.all.value.filter((each) => each !== watch);
    this.followers.get(watch)?.end();
    if (watch === this.running) this.worker?.python.end();
  }

  /** Starts the worker, which can happen while the user is still typing. */
  prepare() {
    if (!this.worker || this.worker.python.hasEnded) {
      const python = new PythonWorker();
      this.worker = { python, opened: python.open(this.source) };
      this.worker.opened.catch(() => {}); // the next watch hears of it
    }
    return this.worker;
  }

  close(): void {
    this.isClosed = true;
    for (const python of this.followers.values()) python.end();
    this.worker?.python.end();
  }

  private startFollowers(): void {
    for (const watch of this.all.value) {
      if (this.isClosed || this.followers.size === MOST_FOLLOWERS) return;
      if (!watch.isDone.value && !this.followers.has(watch)) this.follow(watch);
    }
  }

  private async follow(watch: Watch): Promise<void> {
    const { python } = this.prepare();
    this.followers.set(watch, python);
    const done = this.workOut(watch);
    this.worker = null;
    await done;
    python.end();
    this.followers.delete(watch);
    watch.isDone.value = true;
    this.startFollowers();
  }

  private async work(): Promise<void> {
    if (recordingOf(this.source) !== null) return this.startFollowers();
    const watch = this.all.value.find((each) => !each.isDone.value);
    if (this.running || this.isClosed || !watch) return;
    this.running = watch;
    const { python, isUsed } = this.prepare();
    await this.workOut(watch);
    // An earlier replay in that Python may have left something behind in the program's modules.
    const expected = this.verification.conclusion.value?.diverged_at ?? null;
    if (isUsed && !python.hasEnded && (watch.differsAt.value ?? expected) !== expected) {
      python.end();
      watch.curve.clear();
      await this.workOut(watch);
    }
    this.running = null;
    watch.isDone.value = true;
    this.work();
  }

  private async workOut(watch: Watch): Promise<void> {
    const { label: _, ...request } = watch.request;
    const worker = this.prepare();
    const { python, opened } = worker;
    worker.isUsed = true;
    const slowest = Math.ceil(SILENCE_FACTOR * this.verification.longestSilence);
    const silenceLimit = clamp(slowest, LEAST_SILENCE_SECONDS, SILENCE_SECONDS);
    try {
      await opened;
      python.allowSilence(SILENCE_SECONDS);
      await python.stream({ kind: "ask-curve", ...request }, (message, data) => {
        if (message.kind !== "curve-part") return;
        if (request.expression !== null) python.allowSilence(silenceLimit);
        batch(() => {
          watch.curve.add(message, data);
          watch.gap.value = message.gap;
          watch.problem.value = message.problem;
          watch.partial.value = message.partial ?? null;
          watch.differsAt.value = message.differs_at ?? null;
        });
      });
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      const isEndless = error.why === "stalled" && request.expression !== null;
      watch.isEndless.value = isEndless;
      watch.problem.value = isEndless ? endlessMessage(silenceLimit) : explainStop(error);
      const reached = watch.curve.reached.value;
      if (reached >= 0) watch.partial.value = `This covers no tick after ${number(reached)}.`;
    }
    const { curve, problem } = watch;
    const hasValue = curve.count > 1 || (curve.count === 1 && curve.text(0) !== null);
    watch.isBlank.value = problem.value !== null && !hasValue;
  }
}

function endlessMessage(seconds: number): string {
  return `It was stopped after ${seconds} seconds on one tick; look for an endless loop in the expression.`;
}
