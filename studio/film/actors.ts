import { computed, type ReadonlySignal } from "@preact/signals";
import { tally } from "../math/tally";
import type { Outline } from "../python/messages";
import type { Figure } from "./chunk";
import { COLORS } from "./colors";
import type { Film } from "./film";

/** The actors of a run by their ids. */
export type Actors = ReadonlyMap<string, Actor>;

export interface Actor {
  id: string;
  /** No two are the same: actors of one name also show their ids. */
  name: string;
  /** Its first one, or one of ours if `draw` gave none. */
  color: string;
  isDrawn: boolean;
}

/** Everyone who is drawn, or whom a mark, note, job or call names. */
export function actorsOf(film: Film, outline: ReadonlySignal<Outline>) {
  const named = computed(() => {
    const { calls, notes } = outline.value;
    return new Set([...calls.entries, ...notes].map((each) => each.actor));
  });
  return computed(() => {
    const ids = new Set([...film.marks().map((mark) => mark.actor), ...named.value]);
    const names = new Map([...film.actors].map(([id, look]) => [id, look.name ?? id]));
    for (const id of ids) {
      if (id !== null && !names.has(id)) names.set(id, film.thingNames.get(id) ?? id);
    }
    const nameCounts = tally([...names.values()]);

    const actors = new Map<string, Actor>();
    for (const [id, name] of names) {
      actors.set(id, {
        id,
        name: nameCounts.get(name) === 1 || name === id ? name : `${name} (${id})`,
        color: film.actors.get(id)?.color ?? (COLORS[actors.size % COLORS.length] as string),
        isDrawn: film.actors.has(id),
      });
    }
    return actors;
  });
}

export function nameOfFigure({ role, id, look }: Figure, actors: Actors): string {
  return (role === "actor" ? actors.get(id)?.name : look.name) ?? id;
}

/** The colour for a figure whose look has none. */
export function colorOfFigure({ role, id }: Figure, actors: Actors, otherwise: string): string {
  return (role === "actor" ? actors.get(id)?.color : undefined) ?? otherwise;
}
