import { batch, computed, signal } from "@preact/signals";
import type {
  BehaviorForm,
  FeedFrame,
  FormCheck,
  FormChoices,
  FormError,
  ObjectForm,
  ObjectView,
  SavedWorld,
} from "../../python/messages";
import type { WorkshopClient } from "./client";
import { differences, type Edits, filledIn, isSame } from "./edits";
import { dismiss, showError, showFailure } from "./notices";
import { UndoStack } from "./undo-stack";
import { type KeptHistory, type UnsavedForms, WHOLE_FORM } from "./unsaved-forms";

const TYPING_PAUSE_MS = 250;

interface Unsaved {
  edits: Edits | null;
  setAside: BehaviorForm[];
}

/** One object's form, as the user has filled it in, and what Python says of it. */
export class FormState {
  readonly id: string;
  readonly view;
  readonly checked = signal<FormCheck | null>(null);
  readonly isUnsaved = computed(() => this.edits.value !== undefined);
  readonly form = computed(() => filledIn(this.view.value.form, this.edits.value));
  private readonly edits = computed((): Edits | undefined => this.unsaved.all.value.get(this.id));
  /** What was written for other kinds of behavior, so that trying another kind loses nothing. */
  readonly setAside = computed(
    (): BehaviorForm[] => this.unsaved.setAside.value.get(this.id) ?? [],
  );
  /** The form's changes since the world's last saved edit. */
  readonly changes: UndoStack<Unsaved>;
  /** The form that is being saved. What comes back is the same, laid out by Python. */
  private submitted: ObjectForm | null = null;
  private checking = 0;

  constructor(
    view: ObjectView,
    private readonly client: WorkshopClient,
    private readonly choices: FormChoices,
    private readonly unsaved: UnsavedForms,
    private readonly isInWorld: () => boolean,
  ) {
    this.id = view.id;
    this.view = signal(view);
    this.changes = new UndoStack(this.historyOf(WHOLE_FORM));
  }

  flawIn(field: FormError["field"]): FormError | null {
    const flaw = this.checked.value?.flaw;
    return flaw && flaw.field === field ? flaw : null;
  }

  /** Lays the unsaved changes over the object as it is saved now. */
  follow(view: ObjectView): void {
    const edits = isSame(this.form.value, this.submitted) ? {} : this.edits.value;
    this.submitted = null;
    batch(() => {
      this.view.value = view;
      this.unsaved.set(this.id, differences(view.form, filledIn(view.form, edits)));
    });
    this.checkAfter(0);
  }

  change(edits: Edits, subject = typedField(edits)): void {
    this.changes.record(this.current, subject);
    const form = filledIn(this.form.value, edits);
    dismiss();
    this.unsaved.set(this.id, differences(this.view.value.form, form));
    this.checkAfter(TYPING_PAUSE_MS);
  }

  changeBehavior(changes: Partial<BehaviorForm>): void {
    const { behavior } = this.form.value;
    if (behavior)
      this.change({ behavior: { ...behavior, ...changes } }, Object.keys(changes).join());
  }

  /** Drops a typed place and tile, for an object that has been moved since. */
  forgetPosition(): void {
    const { place, column, row } = this.view.value.form;
    this.change({ place, column, row });
    this.changes.reset(); // the next undo is that of the move
  }

  chooseBehavior(kind: string): void {
    const [current, saved] = [this.form.value.behavior, this.view.value.form.behavior];
    const unedited = [saved, ...this.choices.recipes.map(({ start }) => start)];
    const chosen = [...this.setAside.value, ...unedited].find((each) => each?.kind === kind);
    if (!current || !chosen || current.kind === kind) return;
    const aside = this.setAside.value.filter((each) => each !== chosen);
    if (!unedited.some((each) => isSame(each, current))) aside.unshift(current);
    batch(() => {
      this.checked.value = null;
      this.change({ behavior: chosen });
      this.unsaved.set(this.id, this.current.edits, aside);
    });
  }

  discard(): void {
    dismiss();
    this.changes.record(this.current);
    this.unsaved.set(this.id, null, []);
    this.checkAfter(0);
  }

  /** Undoes or redoes an unsaved change, and says whether there was one. */
  step(direction: "undo" | "redo"): boolean {
    const state = this.changes.step(direction, this.current);
    if (!state) return false;
    dismiss();
    this.unsaved.set(this.id, state.edits, state.setAside);
    this.checkAfter(0);
    return true;
  }

  historyOf<History>(editor: string): KeptHistory<History> {
    return this.unsaved.historyOf(this.id, editor);
  }

  /** The place as it would be with this form, unless the form has a flaw. */
  async preview(): Promise<FeedFrame | undefined> {
    return (await this.submit("preview-form", "No preview")).find("frame");
  }

  /** The world's new revision, unless the form has a flaw. */
  async save(): Promise<SavedWorld | undefined> {
    const form = this.form.value;
    const saved = (await this.submit("save-form", "Not saved")).find("saved-world");
    if (saved) this.submitted = form;
    return saved;
  }

  private get current(): Unsaved {
    return { edits: this.edits.value ?? null, setAside: this.setAside.value };
  }

  private async submit(kind: "preview-form" | "save-form", failure: string) {
    // These look at the whole world, so a later check of the form alone could hide their flaw.
    clearTimeout(this.checking);
    dismiss();
    const answer = await this.ask(kind);
    const { flaw } = answer.get("form-check");
    if (flaw) showError(`${failure}: ${flaw.text}`);
    return answer;
  }

  private checkAfter(milliseconds: number): void {
    const check = () => this.isInWorld() && this.ask("check-form").catch(showFailure);
    clearTimeout(this.checking);
    this.checking = window.setTimeout(check, milliseconds);
  }

  private async ask(kind: "check-form" | "preview-form" | "save-form") {
    const form = this.form.value;
    const answer = await this.client.ask({ kind, id: this.id, form });
    // A flaw's span is of the text that was sent.
    if (form === this.form.value) this.checked.value = answer.get("form-check");
    return answer;
  }
}

/** Keystrokes in one field are undone together. */
function typedField(edits: Edits): string {
  return ["name", "settings"].find((field) => field in edits) ?? "";
}
