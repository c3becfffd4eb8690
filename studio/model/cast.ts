import { computed } from "@preact/signals";
import type { Outline } from "../python/messages";
import type { Film } from "./film";

export const COLORS = [
  "#3f7fe8",
  "#e2703a",
  "#149e8c",
  "#a45fd8",
  "#d6508f",
  "#8a9420",
  "#c98f45",
  "#5fb0c4",
];

export interface Actor {
  id: string;
  /** No two are the same: actors of one name also show their ids. */
  name: string;
  /** For when `draw` gives none. */
  color: string;
  isDrawn: boolean;
}

/** Everyone who is drawn, or whom a mark, note or job names. */
export function castOf(film: Film, outline: Outline) {
  const named = new Set([...outline.jobs, ...outline.notes].map((each) => each.actor));
  return computed(() => {
    const ids = new Set([...film.marks().map((mark) => mark.actor), ...named]);
    const names = new Map(film.actors);
    for (const id of ids) {
      if (id !== null && !names.has(id)) names.set(id, id);
    }
    const bearers = new Map<string, number>();
    for (const name of names.values()) bearers.set(name, (bearers.get(name) ?? 0) + 1);

    const cast = new Map<string, Actor>();
    for (const [id, name] of names) {
      cast.set(id, {
        id,
        name: bearers.get(name) === 1 || name === id ? name : `${name} (${id})`,
        color: COLORS[cast.size % COLORS.length] as string,
        isDrawn: film.actors.has(id),
      });
    }
    return cast;
  });
}

/** A steady colour for a state or kind that was given none. */
export function colorOfWord(word: string): string {
  let hash = 0;
  for (const letter of word) hash = (hash * 31 + (letter.codePointAt(0) ?? 0)) % 9973;
  return COLORS[hash % COLORS.length] as string;
}
