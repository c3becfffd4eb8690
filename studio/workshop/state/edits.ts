// An unsaved form is kept as its differences, so that it still fits after an undo or a new link.
import type { ObjectForm } from "../../python/messages";

export type Edits = Partial<ObjectForm>;

type Links = ObjectForm["links"];

export function filledIn(saved: ObjectForm, edits: Edits = {}): ObjectForm {
  const links = { ...saved.links };
  for (const [link, ticks] of Object.entries(edits.links ?? {}))
    links[link] = { ...links[link], ...asTicks(ticks, links[link]) };
  return { ...saved, ...edits, links };
}

/** Null if the forms are the same. Each checkbox of a link is a difference of its own. */
export function differences(saved: ObjectForm, form: ObjectForm): Edits | null {
  const edits = changed({ ...saved, links: {} }, { ...form, links: {} });
  for (const [link, ticks] of Object.entries(form.links)) {
    const differing = Object.entries(ticks).filter(([id, is]) => is !== isTicked(saved, link, id));
    if (differing.length > 0)
      edits.links = { ...edits.links, [link]: Object.fromEntries(differing) };
  }
  return Object.keys(edits).length > 0 ? edits : null;
}

export function isTicked({ links }: ObjectForm, link: string, id: string): boolean {
  return links[link]?.[id] === true;
}

/** A draft of the first release has whole lists of what is ticked, until its form is opened. */
export function hasWholeLists({ links = {} }: Edits): boolean {
  return Object.values(links).some(Array.isArray);
}

function asTicks(ticks: Links[string] | string[], saved: Links[string] = {}): Links[string] {
  if (!Array.isArray(ticks)) return ticks;
  const ids = [...Object.keys(saved), ...ticks];
  return Object.fromEntries(ids.map((id) => [id, ticks.includes(id)]));
}

function changed<Fields extends object>(before: Fields, after: Fields): Partial<Fields> {
  const keys = Object.keys(after) as (keyof Fields)[];
  const differing = keys.filter((key) => !isSame(before[key], after[key]));
  return Object.fromEntries(differing.map((key) => [key, after[key]])) as Partial<Fields>;
}

export function isSame(one: unknown, other: unknown): boolean {
  return JSON.stringify(one, withSortedKeys) === JSON.stringify(other, withSortedKeys);
}

function withSortedKeys(_: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
