import { signal } from "@preact/signals";
import type { DraftStore } from "./draft-store";
import type { Edits } from "./edits";

/** The unsaved edits of all objects. A removed object keeps its own, since an undo brings it back. */
export class UnsavedForms {
  readonly all = signal(new Map<string, Edits>());

  constructor(private readonly drafts: DraftStore) {}

  set(id: string, edits: Edits | null): void {
    const all = new Map(this.all.value);
    if (edits) all.set(id, edits);
    else all.delete(id);
    this.all.value = all;
    this.drafts.write({ edits: all });
  }
}
