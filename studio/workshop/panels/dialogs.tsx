// The dialogs that ask before work would be lost or left out.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button } from "../../ui/buttons";
import { Dialog } from "../../ui/dialog";
import type { FormState } from "../state/form-state";
import type { Workshop } from "../state/workshop";
import type { WorldEditor } from "../state/world-editor";

interface Choice {
  label: string;
  choose(): unknown;
  keepsOpen?: boolean;
}

/** The open dialog. */
export const openDialog = signal<ComponentChildren>(null);

/** The last choice is the usual one. */
export function showDialog(title: string, body: ComponentChildren, choices: Choice[] = []): void {
  const close = () => {
    // A dialog reports its closing late, when the next may be open.
    if (openDialog.value === dialog) openDialog.value = null;
  };
  const dialog = (
    <Dialog key={title} title={title} onClose={close}>
      <div class="padded">
        {body}
        <div class="wrap-line at-end">
          {choices.map(({ label, choose, keepsOpen }, index) => (
            <Button
              key={label}
              class={index === choices.length - 1 ? "primary" : undefined}
              onClick={() => {
                if (!keepsOpen) close();
                choose();
              }}
            >
              {label}
            </Button>
          ))}
        </div>
      </div>
    </Dialog>
  );
  openDialog.value = dialog;
}

/** Offers to save unsaved forms before `act`, which would leave them out. `verb` is lower case. */
export async function withSavedWorld(editor: WorldEditor, verb: string, act: () => unknown) {
  await editor.enqueue(async () => {}); // a save may be under way
  if (editor.unsaved.value.length === 0) return act();
  showDialog("Save first?", <Unsaved editor={editor} />, [
    { label: `Leave them out and ${verb}`, choose: act },
    { label: `Save and ${verb}`, choose: async () => (await editor.saveAll()) && act() },
  ]);
}

export function askToDiscard(editor: WorldEditor, formState: FormState): void {
  const name = editor.objects.value.get(formState.id)?.name;
  const body = (
    <p>
      <strong>{name}</strong> goes back to how it was last saved.
      {formState.setAside.value.length > 0 && " What you wrote for its other behaviors goes too."}
    </p>
  );
  showDialog("Discard your changes?", body, [
    { label: "Keep them", choose: () => {} },
    { label: "Discard them", choose: () => editor.discardForm(formState) },
  ]);
}

/** Undoes, and offers to redo if that removed an object with unsaved changes. */
export async function undoSavedEdit(editor: WorldEditor): Promise<void> {
  const before = editor.unfinished.value;
  await editor.undo();
  const gone = before.find(({ id }) => !editor.objects.value.has(id));
  if (!gone) return;
  const body = (
    <p>
      Undo has removed <strong>{gone.name}</strong>, which has unsaved changes.
    </p>
  );
  showDialog("Bring it back?", body, [
    { label: "Leave it out", choose: () => {} },
    { label: "Bring it back", choose: () => editor.redo() },
  ]);
}

export function beforeReplacing(workshop: Workshop, replace: () => void): void {
  const editor = workshop.editor.value;
  openDialog.value = null;
  if (editor?.hasOwnWork.value) {
    const text = `The workshop keeps one draft, and your changes to “${editor.saved.value.name}” are only in that.`;
    offerToReplace(editor, "Replace your draft?", text, { label: "Replace it", choose: replace });
  } else {
    replace();
  }
}

export function offerToReplace(
  editor: WorldEditor,
  title: string,
  text: string,
  replace: Choice,
): void {
  const download = async () => {
    if (await editor.saveAll()) await editor.download();
    else openDialog.value = null; // the form shows its flaw
  };
  const aside = editor.unfinished.value
    .filter(({ id }) => editor.edits.setAside.value.has(id))
    .map(({ name }) => name);
  const body = (
    <>
      <p>{text}</p>
      <Unsaved editor={editor} />
      {aside.length > 0 && (
        <p>
          You also edited a behavior of <strong>{aside.join(", ")}</strong>, and then chose another.
          A download has only the chosen one.
        </p>
      )}
    </>
  );
  showDialog(title, body, [
    { label: "Download the draft", choose: download, keepsOpen: true },
    replace,
  ]);
}

function Unsaved({ editor }: { editor: WorldEditor }) {
  const names = editor.unsaved.value.map(({ name }) => name);
  if (names.length === 0) return null;
  return (
    <p>
      There are unsaved changes to <strong>{names.join(", ")}</strong>.
    </p>
  );
}
