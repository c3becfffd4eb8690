// What is asked before work would be lost or left out.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { Dialog } from "../../ui/dialog";
import type { Workshop } from "../state/workshop";
import type { Bench } from "../state/world-editor";

interface Choice {
  label: string;
  choose(): unknown;
  keepsOpen?: boolean;
}

/** The open dialog. */
export const question = signal<ComponentChildren>(null);

/** The last choice is the usual one. */
export function ask(title: string, body: ComponentChildren, choices: Choice[] = []): void {
  const close = () => {
    // A dialog reports its closing late, when the next may be open.
    if (question.value === dialog) question.value = null;
  };
  const dialog = (
    <Dialog key={title} title={title} onClose={close}>
      <div class="padded dialog-body">
        {body}
        <div class="button-row">
          {choices.map(({ label, choose, keepsOpen }, index) => (
            <button
              key={label}
              type="button"
              class={index === choices.length - 1 ? "primary" : undefined}
              onClick={() => {
                if (!keepsOpen) close();
                choose();
              }}
            >
              {label}
            </button>
          ))}
        </div>
      </div>
    </Dialog>
  );
  question.value = dialog;
}

/** For what uses only the saved world. `verb` is in lower case. */
export async function withSavedWorld(bench: Bench, verb: string, act: () => unknown) {
  await bench.inTurn(async () => {}); // a save may be under way
  if (bench.unsaved.value.length === 0) return act();
  ask("Save first?", <Unsaved bench={bench} />, [
    { label: `Leave them out and ${verb}`, choose: act },
    { label: `Save and ${verb}`, choose: async () => (await bench.saveAll()) && act() },
  ]);
}

export function beforeReplacing(workshop: Workshop, replace: () => void): void {
  const bench = workshop.bench.value;
  question.value = null;
  if (bench?.hasOwnWork.value) {
    const text = `The workshop keeps one draft, and your changes to “${bench.saved.value.name}” are only in that.`;
    offerToReplace(bench, "Replace your draft?", text, { label: "Replace it", choose: replace });
  } else {
    replace();
  }
}

export function offerToReplace(bench: Bench, title: string, text: string, replace: Choice): void {
  const download = async () => {
    if (await bench.saveAll()) await bench.download();
    else question.value = null; // the form shows its flaw
  };
  const body = (
    <>
      <p>{text}</p>
      <Unsaved bench={bench} />
    </>
  );
  ask(title, body, [{ label: "Download the draft", choose: download, keepsOpen: true }, replace]);
}

function Unsaved({ bench }: { bench: Bench }) {
  const names = bench.unsaved.value.map(({ name }) => name);
  if (names.length === 0) return null;
  return (
    <p>
      There are unsaved changes to <strong>{names.join(", ")}</strong>.
    </p>
  );
}
