// The Python of a verification. One that has finished stays, for the next reel of its program.
import { isSent } from "../edition";
import { pythonOf } from "./choice";
import { type PythonWorker, Stopped, takeWorker } from "./client";
import type { ReelSource } from "./protocol";

let kept: { worker: PythonWorker; source: ReelSource } | null = null;

/** Ends the kept Python, so that the next verification gets a new one. */
export function forgetVerifier(): void {
  kept?.worker.end();
  kept = null;
}

export class Verifier {
  private worker: PythonWorker | null;
  private readonly isUsed: boolean;
  private isReusable = false;

  constructor(private readonly source: ReelSource) {
    const { added, onlyAdded } = kept?.source ?? {};
    const hasSameFiles = added === source.added && onlyAdded === source.onlyAdded;
    if (!hasSameFiles || pythonOf(source) !== "page") forgetVerifier();
    this.isUsed = kept !== null;
    this.worker = kept?.worker ?? takeWorker();
    kept = null;
  }

  /** Gives the Python, with the reel open in it. */
  async open(): Promise<PythonWorker> {
    const { source } = this;
    if (this.isUsed) {
      this.isReusable = await this.current.reopen(source).catch(() => false);
      if (this.isReusable) return this.current;
      this.current.end();
      this.worker = takeWorker();
    }
    await this.current.open(source);
    // An exported file is made for one reel.
    if (pythonOf(source) === "page" && !isSent())
      this.isReusable = await this.current.keepProgram();
    return this.current;
  }

  /** Call it after a complete answer. A Python that can be reused is kept for the next reel. */
  finish(): void {
    if (this.worker && this.isReusable && !this.worker.isSpent) {
      forgetVerifier();
      kept = { worker: this.worker, source: this.source };
      this.worker = null;
    }
    this.end();
  }

  end(): void {
    this.worker?.end();
    this.worker = null;
  }

  private get current(): PythonWorker {
    if (!this.worker) throw new Stopped("cancelled");
    return this.worker;
  }
}
