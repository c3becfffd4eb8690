import { edition } from "../edition";
import type { Reply } from "../python/answer";
import { type PythonWorker, Stopped, takeWorker } from "../python/client";
import { explainStop } from "../python/interruption";
import type { LibraryRow } from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { sourceOf } from "../session/open-reel";
import { causeOf } from "../ui/format";
import { baseName, type Entry, isDue, type Outcome, programOf } from "./entry";
import { localOutcome } from "./local-rows";

// A reel that is nearly done may finish, since a new Python would cost more.
const GRACE_MS = 300;

interface CheckerOwner {
  /** The entries to check, the most wanted first. */
  candidates(): Iterable<Entry>[];
  onChange(): void;
}

/** A Python, the program that it was started for, and the reels that need another. */
interface Python {
  worker: PythonWorker;
  isReusable: boolean;
  program: string | null;
  unfit: Set<Entry>;
}

/** Verifies a library's reels in the background, one at a time. */
export class Checker {
  current: Entry | null = null;
  private python: Python | null = null;
  private localWorker: PythonWorker | null = null;
  private isRunning = false;
  private isPaused = true;
  private generation = 0;
  private graceTimer = 0;

  constructor(private readonly owner: CheckerOwner) {}

  /** Goes on, also with entries that have come since it last ran out. */
  resume(): void {
    this.isPaused = false;
    clearTimeout(this.graceTimer);
    if (!this.isRunning) this.run();
  }

  pause(): void {
    if (this.isPaused) return;
    this.isPaused = true;
    this.graceTimer = window.setTimeout(() => this.current && this.abandon(), GRACE_MS);
  }

  /** Ends the Python. The reel that it was checking waits again. */
  abandon(): void {
    this.generation++;
    this.localWorker?.end();
    this.endPython();
  }

  private async run(): Promise<void> {
    this.isRunning = true;
    try {
      while (!this.isPaused) {
        this.current = this.next();
        if (this.current) await this.check(this.current);
        else if (this.python) this.endPython();
        else break;
        this.owner.onChange();
      }
    } finally {
      this.isRunning = false;
      this.current = null;
      this.owner.onChange();
    }
  }

  private next(): Entry | null {
    const { python } = this;
    for (const some of this.owner.candidates()) {
      for (const entry of some) {
        if (!isDue(entry)) continue;
        if (!python) return entry;
        const program = programOf(entry) ?? python.program;
        if (program === python.program && !python.unfit.has(entry)) return entry;
      }
    }
    return null;
  }

  private async check(entry: Entry): Promise<void> {
    const { generation } = this;
    const isWanted = () => generation === this.generation;
    this.owner.onChange();
    let blob: Blob;
    try {
      blob = await entry.file.read();
    } catch (error) {
      if (isWanted())
        entry.problem = `The file cannot be read (${causeOf(error)}); check that it is still there, and try again.`;
      return;
    }
    if (!isWanted()) return;
    const source = sourceOf(baseName(entry.file), blob);
    const own = await this.verify(entry, source);
    if (!own || !isWanted()) return;
    const local = await localOutcome(entry, source, own, (worker) => (this.localWorker = worker));
    if (isWanted()) Object.assign(entry, local ?? own);
  }

  /** Null if the reel must wait for another Python. */
  private async verify(entry: Entry, source: ReelSource): Promise<Outcome | null> {
    const isNew = this.python === null;
    this.python ??= { worker: takeWorker(), isReusable: false, program: null, unfit: new Set() };
    const { python } = this;
    const { name } = entry.file;
    let row = null as LibraryRow | null;
    const receive = (message: Reply) => {
      if (message.kind !== "library-row") return;
      row = message;
      if (row.verdict) return;
      entry.row = row;
      this.owner.onChange();
    };
    try {
      if (isNew) {
        await python.worker.open(source);
        // A native Python is a process that starts quickly, so each reel gets its own.
        python.isReusable = edition.python === "page" && (await python.worker.keepProgram());
        await python.worker.stream({ kind: "ask-row", name }, receive);
      } else await python.worker.streamRow(source, name, receive);
      if (isNew && !row?.verdict) throw new Stopped("died");
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
      this.endPython();
      if (error.why === "cancelled") return null;
      if (error.why === "not-started") {
        this.giveUpOn(programOf(entry), explainStop(error, false));
        return null;
      }
      // A death counts only in a Python that has checked no other reel.
      if (!isNew && error.why === "died") return null;
      // A divergence stands, whatever becomes of the program after it.
      if (row?.verdict === "diverged") return { row, problem: null };
      return { row: entry.row, problem: explainStop(error, false) };
    }
    if (isNew) python.program = row?.program ?? null;
    if (!row || !python.isReusable) this.endPython();
    if (row?.verdict) return { row, problem: null };
    python.unfit.add(entry);
    return null;
  }

  /** Fails all waiting reels of a program whose Python did not start, so that none tries again. */
  private giveUpOn(program: string | null, problem: string): void {
    for (const entry of this.owner.candidates().flatMap((some) => [...some])) {
      if (isDue(entry) && programOf(entry) === program) entry.problem = problem;
    }
  }

  private endPython(): void {
    this.python?.worker.end();
    this.python = null;
  }
}
