import { batch, effect, signal, untracked } from "@preact/signals";
import { COLORS } from "../film/actors";
import type { Film } from "../film/film";
import { Watch } from "./watches";

// A name that changes with the tick would make a lane for each.
const MOST_PLOTS = 48;

/** A curve that needs no replay of its own. It is painted like a watch. */
export function finishedWatch(label: string, index: number): Watch {
  const request = { label, expression: null, address: null, as_truth: false };
  const watch = new Watch(request, COLORS[index % COLORS.length] as string);
  watch.isDone.value = true;
  return watch;
}

/** What the program plots, joined from the chunks of film as they arrive. */
export class FilmPlots {
  readonly all = signal<Watch[]>([]);
  readonly close;
  private readonly byName = new Map<string, Watch>();

  constructor(film: Film) {
    this.close = effect(() => {
      const chunks = film.plots();
      untracked(() => batch(() => this.update(chunks)));
    });
  }

  private update(chunks: ReturnType<Film["plots"]>): void {
    const rows = new Map<string, { ticks: number[]; numbers: number[]; end: number }>();
    for (const { last, plots } of chunks.flatMap((chunk) => chunk ?? [])) {
      for (const { name, ticks, values } of plots) {
        if (!rows.has(name) && rows.size === MOST_PLOTS) continue;
        const joined = rows.get(name) ?? { ticks: [], numbers: [], end: Infinity };
        rows.set(name, joined);
        if ((ticks[0] as number) > joined.end + 1) {
          joined.ticks.push(joined.end + 1);
          joined.numbers.push(Number.NaN);
        }
        joined.ticks.push(...ticks);
        joined.numbers.push(...values.map((value) => value ?? Number.NaN));
        joined.end = last;
      }
    }
    for (const [name, { ticks, numbers, end }] of rows) {
      // An empty lane takes no room.
      if (numbers.every(Number.isNaN)) continue;
      const watch = this.byName.get(name) ?? finishedWatch(name, this.byName.size);
      this.byName.set(name, watch);
      watch.curve.setNumbers(ticks, numbers, end);
    }
    this.all.value = [...this.byName.values()];
  }
}
