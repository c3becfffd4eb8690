// The dialogs that ask before work would be lost or left out.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Button } from "../../ui/buttons";
import { Dialog } from "../../ui/dialog";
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

/** For what uses only the saved world. `verb` is in lower case. */
export async function withSavedWorld(editor: WorldEditor, verb: string, act: () => unknown) {
  await editor.enqueue(async () => {}); // a save may be under way
  if (editor.unsaved.value.length === 0) return act();
  showDialog("Save first?", <Unsaved editor={editor} />, [
    { label: `Leave them out and ${verb}`, choose: act },
    { label: `Save and ${verb}`, choose: async () => (await editor.saveAll()) && act() },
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
  const body = (
    <>
      <p>{text}</p>
      <Unsaved editor={editor} />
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
