// Asks the local Python about a reel that the browser could not run or draw, or that diverged.
import { edition } from "../edition";
import { pythonOf } from "../python/choice";
import { PythonWorker, Stopped } from "../python/client";
import type { Conclusion } from "../python/messages";
import type { ReelSource } from "../python/protocol";
import { server } from "../python/server";

/** What the local Python made of the reel. */
export interface LocalCheck {
  /** It opens the reel in that Python, or as the film that it made. */
  source: ReelSource;
  /** Null if it was stopped once it had got further than the browser, which is enough to decide. */
  conclusion: Conclusion | null;
  isSameCode: boolean;
  /** Whether its run is the one to show. */
  isPreferred: boolean;
}

type Result = Pick<Conclusion, "verdict" | "source_hash"> & { ticks_checked?: number };

/** The local Python has none of the programs that were added in the page. */
export function mayCheckLocally(
  source: ReelSource,
  { verdict, drawing_lacks }: Pick<Conclusion, "verdict" | "drawing_lacks">,
): boolean {
  const hasFailed = ["diverged", "unsupported", "interrupted"].includes(verdict) || !!drawing_lacks;
  return hasFailed && pythonOf(source) === "page" && source.added.length === 0 && !!source.blob;
}

/** Null if there is no local Python or film, or if that cannot run the reel either. */
export async function checkLocally(
  reel: ReelSource,
  browser: Conclusion,
  { signal, onStart, onProblem, toTheEnd }: CheckOptions = {},
): Promise<LocalCheck | null> {
  if (!mayCheckLocally(reel, browser)) return null;
  const film = server.isFallback
    ? null
    : await edition.filmOf?.(reel, browser.file_hash ?? null).catch(() => null);
  if ((!server.isFallback && !film) || signal?.aborted) return null;
  onStart?.();
  const source = { ...reel, local: { film: film ?? null, reel: reel.blob, browser } };
  const worker = new PythonWorker();
  signal?.addEventListener("abort", () => worker.end());
  let hasSameCode = false;
  let found = null as LocalCheck | null;
  try {
    await worker.open(source);
    await worker.stream({ kind: "ask-verdict" }, (message) => {
      if (message.kind === "program-status") hasSameCode = ranSameCode(browser, message);
      const matched = message.kind === "progress" ? (message.ticks_checked ?? 0) : 0;
      // The latest tick may yet be taken back, if its checkpoint differs.
      const isFurther = browser.verdict !== "diverged" || matched - 1 > browser.ticks_checked;
      if (hasSameCode && isFurther && !toTheEnd) {
        found = { source, conclusion: null, isSameCode: true, isPreferred: true };
        worker.end();
      } else if (message.kind === "conclusion" && typeof message.source_hash === "string") {
        const isSameCode = ranSameCode(browser, message);
        found = {
          source,
          conclusion: message,
          isSameCode,
          isPreferred: isPreferred(browser, message),
        };
      }
    });
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    if (!found && error.why !== "cancelled") onProblem?.(error.message || "it made no progress");
  } finally {
    worker.end();
  }
  return found;
}

interface CheckOptions {
  signal?: AbortSignal;
  onStart?(): void;
  onProblem?(problem: string): void;
  /** Always gives the conclusion, for a caller that will not open the reel there. */
  toTheEnd?: boolean;
}

/** Whether the verdict comes from running the program. */
export function hasRun(verdict: Conclusion["verdict"]): boolean {
  return ["verified", "incomplete", "diverged"].includes(verdict);
}

/** Also true if the browser could not run the program, since it then has no result to overrule. */
export function ranSameCode(browser: Result, local: Pick<Result, "source_hash">): boolean {
  return !hasRun(browser.verdict) || browser.source_hash === local.source_hash;
}

/** Whether the local Python, which has run the program, got further with the same code. */
export function isPreferred(browser: Result, local: Result): boolean {
  if (!ranSameCode(browser, local)) return false;
  const haveBothDiverged = browser.verdict === "diverged" && local.verdict === "diverged";
  return !haveBothDiverged || (local.ticks_checked ?? 0) > (browser.ticks_checked ?? 0);
}
