import { lastUpTo } from "../math/search";

/** `count` markers on each tick from `first` to `last`. */
export interface MarkerRun {
  first: number;
  last: number;
  count: number;
  text: string;
  color?: string;
}

export interface MarkerGroup {
  first: number;
  last: number;
  count: number;
  /** The first of its runs. */
  run: MarkerRun;
}

/** Sorted markers that can be grouped at any zoom without visiting them all. */
export class Markers {
  private readonly before: number[] = [0];

  constructor(readonly runs: MarkerRun[]) {
    let total = 0;
    for (const run of runs) {
      total += (run.last - run.first + 1) * run.count;
      this.before.push(total);
    }
  }

  /** Groups are cut at multiples of `ticks`, so they stay the same while panning. */
  groups(from: number, to: number, ticks: number): MarkerGroup[] {
    const groups: MarkerGroup[] = [];
    for (let start = Math.floor(from / ticks) * ticks; start <= to; start += ticks) {
      const end = start + ticks - 1;
      const count = this.countUpTo(end) - this.countUpTo(start - 1);
      if (count === 0) continue;
      const run = this.runs[lastUpTo(this.runs, (each) => each.last, start - 1) + 1] as MarkerRun;
      const final = this.runs[lastUpTo(this.runs, (each) => each.first, end)] as MarkerRun;
      groups.push({
        first: Math.max(start, run.first),
        last: Math.min(end, final.last),
        count,
        run,
      });
    }
    return groups;
  }

  private countUpTo(tick: number): number {
    const index = lastUpTo(this.runs, (run) => run.first, tick);
    const run = this.runs[index];
    if (!run) return 0;
    return (this.before[index] as number) + (Math.min(tick, run.last) - run.first + 1) * run.count;
  }
}
