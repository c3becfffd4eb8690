// The room under the map, for the picked object's script or graph.
import { signal, useSignal } from "@preact/signals";
import { Icon, IconButton } from "../../ui/icon";
import { onDemand } from "../../ui/on-demand";
import type { Sheet } from "../state/form-state";
import type { Bench } from "../state/world-editor";
import { FlawNote } from "./fields";

export const CodeEditor = onDemand(() => import("./code-editor"));
const GraphEditor = onDemand(() => import("../graph/editor"));

export const isEditorLarge = signal(false);

export function hasEditor(sheet: Sheet): boolean {
  const { script, graph } = sheet.form.value.behavior ?? {};
  return typeof script === "string" || Boolean(graph);
}

export function EditorPane({ bench, sheet }: { bench: Bench; sheet: Sheet }) {
  /** Counts up to have the editor go to the flaw. */
  const visits = useSignal(0);
  const { kind, script, graph } = sheet.form.value.behavior ?? {};
  const title = graph ? "Graph" : "Script";
  const flaw = sheet.flawIn(graph ? "graph" : "script");
  const checked = sheet.checked.value;
  const isLarge = isEditorLarge.value;
  return (
    <section class="editor-pane" aria-label={`${title} editor`}>
      <div class="bar">
        <h2 class="clip">
          {title} <span class="aside">{bench.picked.value?.name}</span>
        </h2>
        <IconButton
          icon={isLarge ? "down" : "up"}
          label={isLarge ? "Show the map too" : "Enlarge the editor"}
          onClick={() => (isEditorLarge.value = !isLarge)}
        />
      </div>
      <div class="editor-body">
        {graph ? (
          <GraphEditor offer={bench.offer} sheet={sheet} visits={visits.value} />
        ) : (
          <CodeEditor
            key={kind}
            label="Script"
            text={script ?? ""}
            flaw={flaw}
            visits={visits.value}
            onText={(text) => sheet.changeBehavior({ script: text })}
          />
        )}
      </div>
      <div class="editor-verdict">
        <FlawNote flaw={flaw} />
        {(flaw?.span || flaw?.node) && (
          <button type="button" class="link" onClick={() => visits.value++}>
            Go there
          </button>
        )}
        {checked && !checked.flaw && (
          <p class="sound">
            <Icon name="verified" />
            No errors
          </p>
        )}
        {checked?.flaw && !flaw && <p class="aside">The object's panel shows an error.</p>}
      </div>
    </section>
  );
}
