import type { Chunk } from "../python/messages";

const PLOTTED_A_MARKER = 20;

export type TickRange = Pick<Chunk, "first" | "last">;
type Stepped = TickRange & Pick<Chunk, "marks" | "episodes">;
export type Drawn = TickRange & Pick<Chunk, "spans" | "plots" | "mismatches">;

/** Whether a chunk replaces what the page has of it: it is longer, or as long with no mismatch. */
export function supersedes({ last, mismatches }: Chunk, before: TickRange | undefined): boolean {
  return !before || last > before.last || (last === before.last && mismatches.length === 0);
}

/** What stays of each chunk when it is evicted, by its index. Those not yet filmed are holes. */
export class Summaries {
  /** What the steps gave. The verifier sends this also where it does not draw. */
  readonly stepped: (Stepped | undefined)[] = [];
  readonly drawn: (Drawn | undefined)[] = [];
  /** About how many markers they make in the timeline. */
  count = 0;

  keep(chunk: Chunk): void {
    const { index, first, last, marks, episodes, spans, plots, mismatches } = chunk;
    this.count -= this.countAt(index);
    if (supersedes(chunk, this.stepped[index])) {
      this.stepped[index] = { first, last, marks, episodes };
    }
    if (chunk.is_drawn && supersedes(chunk, this.drawn[index])) {
      this.drawn[index] = { first, last, spans, plots, mismatches };
    }
    this.count += this.countAt(index);
  }

  private countAt(index: number): number {
    const { marks = [], episodes = [] } = this.stepped[index] ?? {};
    const { spans = [], plots = [] } = this.drawn[index] ?? {};
    const plotted = plots.reduce((sum, { ticks }) => sum + ticks.length, 0);
    return marks.length + episodes.length + spans.length + plotted / PLOTTED_A_MARKER;
  }
}

/** The ticks that some summaries cover, with neighbours joined. */
export function rangesOf(summaries: (TickRange | undefined)[]): TickRange[] {
  const ranges: TickRange[] = [];
  for (const { first, last } of summaries.flatMap((summary) => summary ?? [])) {
    const before = ranges.at(-1);
    if (before?.last === first - 1) before.last = last;
    else ranges.push({ first, last });
  }
  return ranges;
}
