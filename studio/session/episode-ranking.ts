import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Episode } from "../film/episode";

/** The figure that stands in for a length that the program does not give. */
const TICKS = "ticks";
const USUAL_FIGURES = ["return", "reward", "score"];
// A name that changes with each episode would make a menu without end.
const MOST_FIGURES = 200;

/** A `figure` of null is the episode's number. */
export interface EpisodeOrder {
  figure: string | null;
  descending: boolean;
}

/** Null if it is not finite, and undefined if the episode has no such figure. */
export function figureOf(episode: Episode, name: string): number | null | undefined {
  if (Object.hasOwn(episode.numbers, name)) return episode.numbers[name];
  return name === TICKS ? episode.last - episode.first + 1 : undefined;
}

/** The episodes by one of their figures. A figure that is not finite is worse than any other. */
export class EpisodeRanking {
  readonly chosen = signal<string | null>(null);
  readonly highIsWorst = signal(false);
  readonly order = signal<EpisodeOrder>({ figure: null, descending: false });

  readonly figures = computed(() => {
    const names = new Set<string>();
    for (const { numbers } of this.all.value) {
      for (const name in numbers) if (names.size < MOST_FIGURES) names.add(name);
    }
    return [...(names.has("length") ? names : names.add(TICKS))];
  });
  readonly figure = computed(() => {
    const figures = this.figures.value;
    const wanted = [this.chosen.value ?? "", ...USUAL_FIGURES];
    return wanted.find((name) => figures.includes(name)) ?? (figures[0] as string);
  });
  /** Of the chosen figure, with an infinity for one that is not finite and NaN for none. */
  readonly values = computed(() => this.column(this.figure.value));
  /** Of equally bad episodes, it is the first. */
  readonly worst = computed(() => this.all.value[indexOfLeast(this.values.value, this.sign)]);
  readonly best = computed(() => this.all.value[indexOfLeast(this.values.value, -this.sign)]);

  /** Those without the figure come last in either direction. */
  readonly sorted = computed(() => {
    const [all, { figure, descending }] = [this.all.value, this.order.value];
    if (figure === null) return descending ? all.toReversed() : all;
    const [values, sign] = [this.column(figure), descending ? -1 : 1];
    const lacks = ({ number }: Episode) => Number.isNaN(values[number - 1]);
    const compare = (a: Episode, b: Episode) =>
      sign * ((values[a.number - 1] as number) - (values[b.number - 1] as number)) || 0;
    return all
      .filter((episode) => !lacks(episode))
      .sort(compare)
      .concat(all.filter(lacks));
  });

  constructor(private readonly all: ReadonlySignal<Episode[]>) {}

  /** A figure is sorted with the worst first, and the other way on a second call. */
  sortBy(figure: string | null): void {
    const order = this.order.value;
    const atFirst = figure !== null && this.highIsWorst.value;
    this.order.value = {
      figure,
      descending: order.figure === figure ? !order.descending : atFirst,
    };
  }

  private get sign(): number {
    return this.highIsWorst.value ? -1 : 1;
  }

  private column(name: string): Float64Array {
    const [all, worst] = [this.all.value, -this.sign * Infinity];
    return new Float64Array(all.length).map((_, index) => {
      const value = figureOf(all[index] as Episode, name);
      return value === null ? worst : (value ?? Number.NaN);
    });
  }
}

function indexOfLeast(values: Float64Array, sign: number): number {
  let [found, least] = [-1, Infinity];
  values.forEach((value, index) => {
    if (sign * value < least) [found, least] = [index, sign * value];
  });
  return found;
}
