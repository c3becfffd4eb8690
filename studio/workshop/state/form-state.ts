import { batch, computed, signal } from "@preact/signals";
import type {
  BehaviorForm,
  FormCheck,
  FormError,
  ObjectForm,
  ObjectView,
} from "../../python/messages";
import { differences, type Edits, filledIn, isSame } from "./edits";
import { dismiss, showError, showFailure, showSuccess } from "./notices";
import type { WorldEditor } from "./world-editor";

const TYPING_PAUSE_MS = 250;

/** One object's form, as the user has filled it in, and what Python says of it. */
export class FormState {
  readonly id: string;
  readonly view;
  readonly checked = signal<FormCheck | null>(null);
  readonly isUnsaved = computed(() => this.edits.value !== undefined);
  readonly form = computed(() => filledIn(this.view.value.form, this.edits.value));
  private readonly edits = computed((): Edits | undefined => this.editor.edits.value.get(this.id));
  /** What was written for each kind of behavior, so that trying another kind loses nothing. */
  private readonly setAside = new Map<string, BehaviorForm>();
  /** The form that is being saved. What comes back is the same, laid out by Python. */
  private submitted: ObjectForm | null = null;
  private checking = 0;

  constructor(
    private readonly editor: WorldEditor,
    view: ObjectView,
  ) {
    this.id = view.id;
    this.view = signal(view);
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
      this.editor.setEdits(this.id, differences(view.form, filledIn(view.form, edits)));
    });
    this.checkAfter(0);
  }

  change(edits: Edits): void {
    const form = filledIn(this.form.value, edits);
    dismiss();
    this.editor.setEdits(this.id, differences(this.view.value.form, form));
    this.checkAfter(TYPING_PAUSE_MS);
  }

  changeBehavior(changes: Partial<BehaviorForm>): void {
    const { behavior } = this.form.value;
    if (behavior) this.change({ behavior: { ...behavior, ...changes } });
  }

  chooseBehavior(kind: string): void {
    const [current, saved] = [this.form.value.behavior, this.view.value.form.behavior];
    if (current) this.setAside.set(current.kind, current);
    const recipes = this.editor.choices.recipes.map(({ start }) => start);
    const starts = [this.setAside.get(kind), saved, ...recipes];
    this.checked.value = null;
    this.change({ behavior: starts.find((each) => each?.kind === kind) ?? current });
  }

  discard(): void {
    dismiss();
    this.setAside.clear();
    this.editor.setEdits(this.id, null);
    this.checkAfter(0);
    if (this.editor.previewed.value === this.id) this.editor.show();
  }

  preview(): Promise<void> {
    return this.editor.enqueue(async () => {
      const frame = (await this.submit("preview-form", "No preview")).find("frame");
      if (frame) this.editor.showFrame(frame, this.id);
    });
  }

  /** Says whether it was saved. */
  async save(): Promise<boolean> {
    const isSaved = await this.editor.enqueue(async () => {
      const form = this.form.value;
      const saved = (await this.submit("save-form", "Not saved")).find("saved-world");
      if (!saved) return false;
      this.submitted = form;
      await this.editor.adopt(saved);
      showSuccess(`${this.editor.objects.value.get(this.id)?.name} is saved.`);
      return true;
    });
    return isSaved ?? false;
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
    const check = () =>
      this.editor.objects.value.has(this.id) && this.ask("check-form").catch(showFailure);
    clearTimeout(this.checking);
    this.checking = window.setTimeout(check, milliseconds);
  }

  private async ask(kind: "check-form" | "preview-form" | "save-form") {
    const form = this.form.value;
    const answer = await this.editor.client.ask({ kind, id: this.id, form });
    // A flaw's span is of the text that was sent.
    if (form === this.form.value) this.checked.value = answer.get("form-check");
    return answer;
  }
}
