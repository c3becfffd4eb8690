import { signal } from "@preact/signals";
import { Stopped } from "../python/client";
import type { ReelSource } from "../python/protocol";
import { checkLocally, type LocalCheck, mayCheckLocally } from "./local-check";
import type { Verification } from "./verification";

/** The check of an open reel by the local Python, after the browser's has failed with it. */
export class Fallback {
  readonly isChecking = signal(false);
  readonly check = signal<LocalCheck | null>(null);
  /** Why the local Python gave no answer. */
  readonly problem = signal<string | null>(null);
  private readonly closing = new AbortController();

  constructor(
    private readonly source: ReelSource,
    private readonly verification: Verification,
  ) {}

  /** Waits for the browser's verdict. Gives the source to show instead, or null. */
  async find(): Promise<ReelSource | null> {
    const { source, verification } = this;
    const { signal } = this.closing;
    await verification.ended;
    const verdict = verification.verdict.value;
    // The user has ended it, or there is no Python in the page to describe the failure.
    const why = verification.stopped.value?.why;
    if (why === "cancelled" || why === "not-started" || signal.aborted) return null;
    if (!verdict || !mayCheckLocally(source, verification.conclusion.value ?? { verdict }))
      return null;
    try {
      const onStart = () => (this.isChecking.value = true);
      const onProblem = (problem: string) => (this.problem.value = problem);
      const browser = await verification.described();
      const options = { signal, onStart, onProblem, toTheEnd: source.staysInBrowser };
      this.check.value = await checkLocally(source, browser, options);
    } catch (error) {
      if (!(error instanceof Stopped)) throw error;
    } finally {
      this.isChecking.value = false;
    }
    const check = this.check.value;
    return check?.isPreferred && !source.staysInBrowser && !signal.aborted ? check.source : null;
  }

  close(): void {
    this.closing.abort();
  }
}
