import { Button } from "../../ui/buttons";
import type { FormState } from "../state/form-state";
import type { Workshop } from "../state/workshop";
import type { WorldEditor } from "../state/world-editor";
import { AppliedResponse } from "./applied-response";
import { askToDiscard } from "./dialogs";
import { isEditorLarge } from "./editor-pane";
import { FlawNote } from "./fields";
import { Appearance, BehaviorChoice, Links, MoreSettings } from "./object-form";
import { Position } from "./position";

export function ObjectPanel({ workshop, editor }: { workshop: Workshop; editor: WorldEditor }) {
  const { hostedRoom } = workshop;
  const [formState, object] = [editor.formState.value, editor.picked.value];
  if (!formState || !object) {
    return (
      <section class="fill object-panel" aria-label="Object">
        <p class="empty centered">
          Pick an object on the map or in the list, to change what it does.
        </p>
      </section>
    );
  }
  const canBehave = formState.view.value.form.behavior !== null;
  const remove = async () => {
    await editor.remove(object.id);
    // This button has gone with its object.
    if (!editor.picked.value) document.querySelector<HTMLElement>(".add-object button")?.focus();
  };
  return (
    <section key={formState} class="fill object-panel" aria-label="Object">
      <div class="bar">
        <h2 class="clip" title={`Its id is ${object.id}`}>
          {object.name} <span class="aside">{object.kind}</span>
        </h2>
        <Button class="link" onClick={remove}>
          Remove
        </Button>
      </div>
      <div class="scroller">
        <Appearance choices={editor.choices} formState={formState} />
        <Position editor={editor} formState={formState} />
        {canBehave && <BehaviorChoice choices={editor.choices} formState={formState} />}
        <Links editor={editor} formState={formState} />
        {hostedRoom && canBehave && (
          <AppliedResponse hostedRoom={hostedRoom} editor={editor} formState={formState} />
        )}
        <MoreSettings formState={formState} />
      </div>
      <Actions editor={editor} formState={formState} />
    </section>
  );
}

function Actions({ editor, formState }: { editor: WorldEditor; formState: FormState }) {
  const isUnsaved = formState.isUnsaved.value;
  const preview = () => {
    isEditorLarge.value = false;
    editor.previewForm(formState);
  };
  return (
    <div class="stack bottom-strip form-actions">
      <FlawNote flaw={formState.flawIn(null)} />
      <div class="wrap-line">
        <span class={isUnsaved ? "pill warn" : "aside"}>{isUnsaved ? "Unsaved" : "Saved"}</span>
        {isUnsaved && <Button onClick={() => askToDiscard(editor, formState)}>Discard</Button>}
        <Button title="Check it, and show its active finish" onClick={preview}>
          Preview
        </Button>
        <Button
          class={isUnsaved ? "primary" : undefined}
          onClick={() => editor.saveForm(formState)}
        >
          Save
        </Button>
      </div>
    </div>
  );
}
