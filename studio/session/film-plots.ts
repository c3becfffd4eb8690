import { batch, effect, signal, untracked } from "@preact/signals";
import type { Episode } from "../film/episode";
import type { Film } from "../film/film";
import type { Episodes } from "./episodes";
import { Watch } from "./watch";

// A name that changes with the tick would make a lane for each.
const MOST_PLOTS = 48;
// It is not one of the map's colours, since those stand for kinds of figure.
const COLOR = "#74839c";
const UNFINISHED = "Episode unfinished";

/** The rows of each curve, by its name. `end` is the last tick that they cover. */
type Rows = Map<string, { ticks: number[]; numbers: number[]; end: number }>;

/** The figures of the episodes and what the program plots, joined from the film as it arrives. */
export class FilmPlots {
  /** They need no replay of their own, but are painted like watches. */
  readonly all = signal<Watch[]>([]);
  readonly close;
  private readonly byName = new Map<string, Watch>();

  constructor(film: Film, episodes: Episodes) {
    this.close = effect(() => {
      const rows: Rows = new Map();
      for (const episode of episodes.all.value) addEpisode(rows, episode);
      // The last episode of a training is nearly always cut short, and that is not worth a lane.
      if (rows.get(UNFINISHED)?.ticks.length === 1) rows.delete(UNFINISHED);
      for (const { last, plots } of film.plots().flatMap((chunk) => chunk ?? [])) {
        for (const { name, ticks, values } of plots) add(rows, name, ticks, values, last);
      }
      untracked(() => batch(() => this.show(rows)));
    });
  }

  private show(rows: Rows): void {
    for (const [name, { ticks, numbers, end }] of rows) {
      if (!numbers.every(Number.isNaN)) this.watchOf(name).curve.setNumbers(ticks, numbers, end);
    }
    if (this.byName.size > 0) this.all.value = [...this.byName.values()];
  }

  private watchOf(label: string): Watch {
    let watch = this.byName.get(label);
    if (!watch) {
      const request = { label, expression: null, address: null, as_truth: false };
      watch = new Watch(request, COLOR);
      watch.isDone.value = true;
      this.byName.set(label, watch);
    }
    return watch;
  }
}

/** A figure holds for all the ticks of its episode. */
function addEpisode(rows: Rows, { first, last, numbers }: Episode): void {
  for (const [name, value] of Object.entries(numbers)) {
    add(rows, `Episode ${name}`, [first], [value], last);
  }
}

function add(rows: Rows, name: string, ticks: number[], values: (number | null)[], end: number) {
  if (!rows.has(name) && rows.size === MOST_PLOTS) return;
  const joined = rows.get(name) ?? { ticks: [], numbers: [], end: Infinity };
  rows.set(name, joined);
  if ((ticks[0] as number) > joined.end + 1) {
    joined.ticks.push(joined.end + 1);
    joined.numbers.push(Number.NaN);
  }
  joined.ticks.push(...ticks);
  joined.numbers.push(...values.map((value) => value ?? Number.NaN));
  joined.end = end;
}
