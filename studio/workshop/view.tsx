import { signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { keyOf } from "../ui/key-of";
import { saveFile } from "../ui/save";
import { Splitter } from "../ui/splitter";
import { listenForShortcuts } from "./keys";
import { EditorMap } from "./map/panel";
import { beforeReplacing, question } from "./panels/dialogs";
import { EditorPane, hasEditor, isEditorLarge } from "./panels/editor-pane";
import { ObjectList } from "./panels/object-list";
import { ObjectPanel } from "./panels/object-panel";
import { explainEnd, Halt, Waiting } from "./panels/status-pages";
import { Toolbar } from "./panels/toolbar";
import { Welcome } from "./panels/worlds";
import { OwnWorld } from "./play/own-world";
import type { Workshop } from "./state/workshop";
import type { Bench } from "./state/world-editor";

const sizes = {
  left: signal(232),
  right: signal(320),
  bottom: signal(Math.round(innerHeight * 0.58)),
};

export function WorkshopView({ workshop }: { workshop: Workshop }) {
  const { counter, drawer } = workshop;
  const [bench, playtest] = [workshop.bench.value, workshop.playtest.value];
  const isEditing = playtest === null;
  useEffect(() => (isEditing ? takeDroppedWorlds(workshop) : undefined), [isEditing]);

  if (counter.failure.value) {
    return (
      <Halt title="The workshop has stopped" text={explainEnd(counter.failure.value)}>
        <button type="button" class="primary" onClick={() => location.reload()}>
          {bench ? "Reload with your draft" : "Reload"}
        </button>
        {bench && (
          <button
            type="button"
            onClick={() => saveFile(new File([bench.draft.value.text], "world.json"))}
          >
            Download world
          </button>
        )}
      </Halt>
    );
  }
  if (drawer.isElsewhere.value) {
    const text =
      "Two tabs would overwrite each other's draft. Close the other, and this one goes on.";
    return <Halt title="The workshop is open in another tab" text={text} />;
  }
  if (workshop.isOpening.value) return <Waiting text="Opening the workshop…" />;
  if (!bench) return <Welcome workshop={workshop} />;
  if (playtest) return <OwnWorld workshop={workshop} bench={bench} playtest={playtest} />;
  return <Editing key={keyOf(bench)} workshop={workshop} bench={bench} />;
}

function Editing({ workshop, bench }: { workshop: Workshop; bench: Bench }) {
  useEffect(() => listenForShortcuts(bench), []);
  const sheet = bench.sheet.value;
  const { unplayable } = bench.saved.value;
  const isShared = sheet !== null && hasEditor(sheet);
  const layout = isShared ? (isEditorLarge.value ? "editor-only" : "shared") : "map-only";
  const style = Object.fromEntries(
    Object.entries(sizes).map(([side, size]) => [`--${side}`, `${size.value}px`]),
  );
  const splitter = (side: keyof typeof sizes, label: string) => (
    <Splitter
      label={label}
      side={side}
      size={sizes[side].value}
      onResize={(size) => (sizes[side].value = size)}
    />
  );
  return (
    <>
      <Toolbar workshop={workshop} bench={bench} />
      <main class="session">
        {bench.drawer.hasFailed.value && (
          <p class="banner warn" role="alert">
            This browser does not keep the draft. Download the world before you leave the page.
          </p>
        )}
        {unplayable && <p class="banner warn">{unplayable}</p>}
        <div class={`bench ${layout}`} style={style}>
          <ObjectList bench={bench} />
          {splitter("left", "Width of the list")}
          <EditorMap bench={bench} />
          {splitter("right", "Width of the object's panel")}
          <ObjectPanel bench={bench} hosting={workshop.hosting} />
          {layout === "shared" && splitter("bottom", "Height of the editor")}
          {isShared && <EditorPane key={keyOf(sheet)} bench={bench} sheet={sheet} />}
        </div>
      </main>
      {question.value}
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
