import { batch, computed, signal } from "@preact/signals";
import type { FeedFrame, FormChoices, SavedWorld, WorkshopRequest } from "../../python/messages";
import { saveFile } from "../../ui/save";
import type { WorkshopClient } from "./client";
import type { Draft, DraftStore } from "./draft-store";
import type { Edits } from "./edits";
import { FormState } from "./form-state";
import { dismiss, showFailure, showSuccess } from "./notices";

export type Tile = [x: number, y: number];

/** The editor of one open world: its saved revision, its unsaved forms, and the picked object. */
export class WorldEditor {
  readonly saved;
  readonly draft;
  readonly place;
  readonly frame = signal<FeedFrame | null>(null);
  /** The object whose unsaved form the frame shows. */
  readonly previewed = signal<string | null>(null);
  readonly formState = signal<FormState | null>(null);
  /** The kind of object that waits for its tile. */
  readonly adding = signal<string | null>(null);
  /** A removed object keeps its entry, since an undo brings it back. */
  readonly edits = signal(new Map<string, Edits>());
  readonly objects = computed(() => new Map(this.saved.value.objects.map((o) => [o.id, o])));
  readonly picked = computed(() => this.objects.value.get(this.formState.value?.id ?? "") ?? null);
  readonly unsaved = computed(() =>
    this.saved.value.objects.filter(({ id }) => this.edits.value.has(id)),
  );
  /** Whether opening another world would lose anything. */
  readonly hasOwnWork = computed(
    () =>
      this.unsaved.value.length > 0 || this.saved.value.revision !== this.draft.value.safeRevision,
  );
  private readonly formStates = new Map<string, FormState>();
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    readonly client: WorkshopClient,
    readonly drafts: DraftStore,
    readonly choices: FormChoices,
    saved: SavedWorld,
    draft: Draft,
  ) {
    this.saved = signal(saved);
    this.draft = signal(draft);
    this.place = signal(saved.entry);
  }

  /** Runs after all that was asked before it, and gives undefined if it is refused. */
  enqueue<Result>(task: () => Promise<Result>): Promise<Result | undefined> {
    const result = this.last.then(task).catch(showFailure);
    this.last = result.catch(() => {});
    return result;
  }

  pick(id: string | null): Promise<void> {
    dismiss();
    this.adding.value = null;
    return this.enqueue(async () => {
      await this.select(id);
      const place = this.picked.value?.place ?? this.place.value;
      const isShown = place === this.frame.value?.place?.id && this.previewed.value === null;
      if (!isShown) await this.draw(place);
    });
  }

  show(place = this.place.value): Promise<void> {
    return this.enqueue(() => this.draw(place));
  }

  async add(kind: string, at: Tile): Promise<void> {
    const place = this.place.value;
    const saved = await this.edit(() => ({ kind: "add-object", object_kind: kind, place, at }));
    if (saved) this.adding.value = null;
  }

  move(id: string, place: string, at: Tile): Promise<unknown> {
    return this.edit(() => ({ kind: "move-object", id, place, at }));
  }

  /** Moves it from where it is when the request is sent, since keys repeat faster than Python saves. */
  nudge(id: string, [across, down]: Tile): Promise<unknown> {
    return this.edit(() => {
      const object = this.objects.value.get(id);
      if (!object) return null;
      const [x, y] = object.at;
      return { kind: "move-object", id, place: object.place, at: [x + across, y + down] };
    });
  }

  async remove(id: string): Promise<void> {
    const name = this.objects.value.get(id)?.name;
    const saved = await this.edit(() => ({ kind: "remove-object", id }));
    if (saved) showSuccess(`${name} is removed. Undo brings it back.`);
  }

  async undo(): Promise<void> {
    const saved = await this.edit(() => (this.saved.value.undo ? { kind: "undo" } : null));
    if (saved) showSuccess(`Undone: ${saved.redo}.`);
  }

  async redo(): Promise<void> {
    const saved = await this.edit(() => (this.saved.value.redo ? { kind: "redo" } : null));
    if (saved) showSuccess(`Redone: ${saved.undo}.`);
  }

  /** Stops at the first form with a flaw, and shows that one. */
  async saveAll(): Promise<boolean> {
    for (const { id } of this.unsaved.value) {
      await this.pick(id);
      if (!(await this.formState.value?.save())) return false;
    }
    return true;
  }

  download(): Promise<void> {
    return this.enqueue(async () => {
      saveFile((await this.client.ask({ kind: "ask-world-file" })).file);
      await this.keep({ safeRevision: this.saved.value.revision });
    });
  }

  async keep(changes: Partial<Draft>): Promise<void> {
    this.draft.value = { ...this.draft.value, ...changes };
    await this.drafts.write({ draft: this.draft.value });
  }

  setEdits(id: string, edits: Edits | null): void {
    const all = new Map(this.edits.value);
    if (edits) all.set(id, edits);
    else all.delete(id);
    this.edits.value = all;
    this.drafts.write({ edits: all });
  }

  /** Takes a new saved revision. Call it from a task of `enqueue`. */
  async adopt(saved: SavedWorld): Promise<void> {
    const { file } = await this.client.ask({ kind: "ask-world-file" });
    await this.keep({ text: await file.text() });
    const before = this.picked.value;
    this.saved.value = saved;
    if (saved.added) {
      // It may have the id of one that was removed.
      this.formStates.delete(saved.added);
      this.setEdits(saved.added, null);
    }
    await this.select(saved.added ?? before?.id ?? null);
    const after = this.picked.value;
    await this.draw(after && after.place !== before?.place ? after.place : this.place.value);
  }

  showFrame(frame: FeedFrame, previewed: string | null): void {
    batch(() => {
      this.place.value = frame.place?.id ?? this.place.value;
      this.frame.value = frame;
      this.previewed.value = previewed;
    });
  }

  private edit(requestOf: () => WorkshopRequest | null): Promise<SavedWorld | undefined> {
    dismiss();
    return this.enqueue(async () => {
      const request = requestOf();
      if (request === null) return;
      const saved = (await this.client.ask(request)).get("saved-world");
      await this.adopt(saved);
      return saved;
    });
  }

  private async select(id: string | null): Promise<void> {
    const isThere = id !== null && this.objects.value.has(id);
    this.formState.value = isThere ? await this.loadForm(id) : null;
    this.drafts.write({ picked: id });
  }

  private async loadForm(id: string): Promise<FormState> {
    const view = (await this.client.ask({ kind: "ask-object", id })).get("object-view");
    const formState = this.formStates.get(id) ?? new FormState(this, view);
    this.formStates.set(id, formState);
    formState.follow(view);
    return formState;
  }

  private async draw(place: string): Promise<void> {
    this.showFrame((await this.client.ask({ kind: "ask-place", place })).get("frame"), null);
  }
}
