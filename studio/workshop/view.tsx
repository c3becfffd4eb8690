import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { Button } from "../ui/buttons";
import { saveFile } from "../ui/save";
import { Splitter } from "../ui/splitter";
import { listenForShortcuts } from "./keys";
import { EditorMap } from "./map/panel";
import { beforeReplacing, openDialog } from "./panels/dialogs";
import { EditorPane, hasEditor, isEditorLarge } from "./panels/editor-pane";
import { ObjectList } from "./panels/object-list";
import { ObjectPanel } from "./panels/object-panel";
import { ErrorPage, explainEnd, LoadingPage } from "./panels/status-pages";
import { Toolbar } from "./panels/toolbar";
import { Welcome } from "./panels/worlds";
import { OwnWorld } from "./play/own-world";
import type { Workshop } from "./state/workshop";
import type { WorldEditor } from "./state/world-editor";

const sizes = {
  left: signal(232),
  right: signal(320),
  bottom: signal(Math.round(innerHeight * 0.58)),
};

export function WorkshopView({ workshop }: { workshop: Workshop }) {
  const { client, drafts } = workshop;
  const [editor, playtest] = [workshop.editor.value, workshop.playtest.value];
  const isEditing = playtest === null;
  useEffect(() => (isEditing ? takeDroppedWorlds(workshop) : undefined), [isEditing]);

  if (client.failure.value) {
    return (
      <ErrorPage title="The workshop has stopped" text={explainEnd(client.failure.value)}>
        <Button class="primary" onClick={() => location.reload()}>
          {editor ? "Reload with your draft" : "Reload"}
        </Button>
        {editor && (
          <Button onClick={() => saveFile(new File([editor.draft.value.text], "world.json"))}>
            Download world
          </Button>
        )}
      </ErrorPage>
    );
  }
  if (drafts.isElsewhere.value) {
    const text =
      "Two tabs would overwrite each other's draft. Close the other, and this one goes on.";
    return <ErrorPage title="The workshop is open in another tab" text={text} />;
  }
  if (workshop.isOpening.value) return <LoadingPage text="Opening the workshop…" />;
  if (!editor) return <Welcome workshop={workshop} />;
  if (playtest) return <OwnWorld workshop={workshop} editor={editor} playtest={playtest} />;
  return <Editing key={editor} workshop={workshop} editor={editor} />;
}

function Editing({ workshop, editor }: { workshop: Workshop; editor: WorldEditor }) {
  useEffect(() => listenForShortcuts(editor), []);
  const formState = editor.formState.value;
  const { unplayable } = editor.saved.value;
  const showsEditor = formState !== null && hasEditor(formState);
  const layout = showsEditor ? (isEditorLarge.value ? "editor-only" : "shared") : "map-only";
  const style = Object.fromEntries(
    Object.entries(sizes).map(([side, size]) => [`--${side}`, `${size.value}px`]),
  );
  return (
    <>
      <Toolbar workshop={workshop} editor={editor} />
      <main class="fill">
        {editor.drafts.hasFailed.value && (
          <p class="wrap-line banner warn" role="alert">
            This browser does not keep the draft. Download the world before you leave the page.
          </p>
        )}
        {unplayable && <p class="wrap-line banner warn">{unplayable}</p>}
        <div class={`world-editor ${layout}`} style={style}>
          <ObjectList editor={editor} />
          <Splitter label="Width of the list" side="left" size={sizes.left} />
          <EditorMap editor={editor} />
          <Splitter label="Width of the object's panel" side="right" size={sizes.right} />
          <ObjectPanel workshop={workshop} editor={editor} />
          {layout === "shared" && (
            <Splitter label="Height of the editor" side="bottom" size={sizes.bottom} />
          )}
          {showsEditor && <EditorPane key={formState} editor={editor} formState={formState} />}
        </div>
      </main>
      {openDialog.value}
    </>
  );
}

function takeDroppedWorlds(workshop: Workshop): () => void {
  const listening = new AbortController();
  const onDragOver = (event: DragEvent) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  };
  const onDrop = (event: DragEvent) => {
    const file = event.dataTransfer?.files[0];
    // The script's editor takes a file that is dropped on it.
    if (!file || event.defaultPrevented) return;
    event.preventDefault();
    if (!workshop.isOpening.value) beforeReplacing(workshop, () => workshop.open({ file }));
  };
  addEventListener("dragover", onDragOver, listening);
  addEventListener("drop", onDrop, listening);
  return () => listening.abort();
}
