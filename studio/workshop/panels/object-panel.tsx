import { keyOf } from "../../ui/key-of";
import type { Sheet } from "../state/form-state";
import type { Hosting } from "../state/hosted-room";
import type { Bench } from "../state/world-editor";
import { isEditorLarge } from "./editor-pane";
import { FlawNote } from "./fields";
import { AppliedResponse } from "./hosted";
import { Appearance, BehaviorChoice, Links, MoreSettings } from "./object-form";
import { Position } from "./position";

export function ObjectPanel({ bench, hosting }: { bench: Bench; hosting: Hosting | null }) {
  const [sheet, object] = [bench.sheet.value, bench.picked.value];
  if (!sheet || !object) {
    return (
      <section class="object-panel" aria-label="Object">
        <p class="empty">Pick an object on the map or in the list, to change what it does.</p>
      </section>
    );
  }
  const canBehave = sheet.view.value.form.behavior !== null;
  const remove = async () => {
    await bench.remove(object.id);
    // This button has gone with its object.
    if (!bench.picked.value) document.querySelector<HTMLElement>(".add-object button")?.focus();
  };
  return (
    <section key={keyOf(sheet)} class="object-panel" aria-label="Object">
      <div class="bar">
        <h2 class="clip" title={`Its id is ${object.id}`}>
          {object.name} <span class="aside">{object.kind}</span>
        </h2>
        <button type="button" class="link" onClick={remove}>
          Remove
        </button>
      </div>
      <div class="scroller">
        <Appearance offer={bench.offer} sheet={sheet} />
        <Position bench={bench} object={object} />
        {canBehave && <BehaviorChoice offer={bench.offer} sheet={sheet} />}
        <Links sheet={sheet} />
        {hosting && canBehave && <AppliedResponse hosting={hosting} bench={bench} sheet={sheet} />}
        <MoreSettings sheet={sheet} />
      </div>
      <Actions sheet={sheet} />
    </section>
  );
}

function Actions({ sheet }: { sheet: Sheet }) {
  const isUnsaved = sheet.isUnsaved.value;
  const preview = () => {
    isEditorLarge.value = false;
    sheet.preview();
  };
  return (
    <div class="form-actions">
      <FlawNote flaw={sheet.flawIn(null)} />
      <div class="button-row">
        <span class={isUnsaved ? "pill warn" : "aside"}>{isUnsaved ? "Unsaved" : "Saved"}</span>
        {isUnsaved && (
          <button type="button" onClick={() => sheet.discard()}>
            Discard
          </button>
        )}
        <button type="button" title="Check it, and show its active finish" onClick={preview}>
          Preview
        </button>
        <button
          type="button"
          class={isUnsaved ? "primary" : undefined}
          onClick={() => sheet.save()}
        >
          Save
        </button>
      </div>
    </div>
  );
}
