// An unsaved form is kept as its differences, so that it still fits after an undo or a new link.
import type { ObjectForm } from "../../python/messages";

export type Edits = Partial<ObjectForm>;

export function filledIn(saved: ObjectForm, edits: Edits = {}): ObjectForm {
  return { ...saved, ...edits, links: { ...saved.links, ...edits.links } };
}

/** Null if there are none. */
export function differences(saved: ObjectForm, form: ObjectForm): Edits | null {
  const edits = changed({ ...saved, links: {} }, { ...form, links: {} });
  const links = changed(saved.links, form.links) as ObjectForm["links"];
  if (Object.keys(links).length > 0) edits.links = links;
  return Object.keys(edits).length > 0 ? edits : null;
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
