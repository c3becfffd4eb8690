import { computed } from "@preact/signals";
import type { Film } from "../film/film";
import { clamp } from "../math/geometry";
import { lastUpTo } from "../math/search";
import type { FilmEpisode } from "../python/messages";
import { counted } from "../ui/format";
import type { Playhead } from "./playhead";

const FIGURE = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });

/** The ticks from `first` to `last`. A reel's episodes count from 1. */
export interface Episode extends FilmEpisode {
  number: number;
  first: number;
}

export function describeEpisode({ first, last, numbers }: Episode): string {
  const figures = Object.entries(numbers).map(
    ([name, value]) => `${name} ${value === null ? "not finite" : FIGURE.format(value)}`,
  );
  // An environment's own length leaves out the tick of its reset.
  if (!("length" in numbers)) figures.push(counted(last - first + 1, "tick"));
  return figures.join(" · ");
}

/** The episodes that the replay has ended so far. */
export class Episodes {
  readonly all = computed((): Episode[] =>
    this.film.episodes().map((episode, index, all) => {
      const first = (all[index - 1]?.last ?? this.playhead.first) + 1;
      return { ...episode, number: index + 1, first };
    }),
  );
  /** The one at the playhead. */
  readonly current = computed(() => {
    const episode = this.all.value[this.startedBy(this.playhead.tick.value) - 1];
    return episode && this.playhead.tick.value <= episode.last ? episode : null;
  });

  constructor(
    private readonly film: Film,
    private readonly playhead: Playhead,
  ) {}

  goTo(number: number): void {
    const all = this.all.value;
    const episode = all[clamp(number, 1, all.length) - 1];
    if (episode) this.playhead.stopAt(episode.first);
  }

  goToPrevious(): void {
    const number = this.startedBy(this.playhead.tick.value - 1);
    if (number > 0) this.goTo(number);
  }

  goToNext(): void {
    const number = this.startedBy(this.playhead.tick.value) + 1;
    if (number <= this.all.value.length) this.goTo(number);
  }

  private startedBy(tick: number): number {
    return lastUpTo(this.all.value, ({ first }) => first, tick) + 1;
  }
}
