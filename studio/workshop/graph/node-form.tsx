import { Choice, Field, FlawNote, type Option, sentenceCase } from "../panels/fields";
import type { GraphNode } from "./format";
import type { Drafting } from "./graph-state";
import { ValueInput } from "./values";

interface NodeFormProps {
  drafting: Drafting;
  onChoose(id: string): void;
  onRemoved(): void;
}

/** All that the canvas does but arranging can be done here too. */
export function NodeForm({ drafting, onChoose, onRemoved }: NodeFormProps) {
  const ids = Object.keys(drafting.graph.value.nodes);
  const id = drafting.selected.value;
  const node = id === null ? undefined : drafting.node(id);
  const flaw = drafting.sheet.flawIn("graph");
  const remove = (removed: string) => {
    drafting.remove(removed);
    onRemoved();
  };
  return (
    <section class="form-section" aria-label="Selected node">
      <div class="section-head">
        <h3>
          Nodes{" "}
          <span class="count">
            {ids.length} of {drafting.offer.max_nodes}
          </span>
        </h3>
        {id !== null && (
          <button type="button" class="link" onClick={() => remove(id)}>
            Remove node
          </button>
        )}
      </div>
      <Choice
        label="Node"
        value={id ?? ""}
        options={ids.map((each) => [each, drafting.nameOf(each)])}
        otherwise="Select a node…"
        onChoose={onChoose}
      />
      {id === null && <p class="aside">Drag from a dot on a node's right to connect it.</p>}
      {id !== null && node && <NodeFields key={id} drafting={drafting} id={id} node={node} />}
      {flaw && id !== null && flaw.node === id && <FlawNote flaw={{ ...flaw, path: "" }} />}
    </section>
  );
}

function NodeFields({ drafting, id, node }: { drafting: Drafting; id: string; node: GraphNode }) {
  const { memory, is } = node;
  const targets = Object.entries(drafting.graph.value.nodes)
    .filter(([other, each]) => other !== id && drafting.kindOf(each)?.group !== "event")
    .map(([other]): Option => [other, drafting.nameOf(other)]);
  const valueField = (field: "value" | "left" | "right") => {
    const [label, value] = [sentenceCase(field), node[field]];
    if (value === undefined) return null;
    return (
      <Field label={label}>
        <ValueInput
          drafting={drafting}
          label={label}
          value={value}
          onValue={(changed) => drafting.change(id, field, changed)}
        />
      </Field>
    );
  };
  return (
    <>
      {memory !== undefined && (
        <Field label="Memory">
          <Choice
            label="Memory"
            value={memory}
            options={drafting.memoryNames.map((name) => [name, name])}
            otherwise={`${memory} (missing)`}
            onChoose={(chosen) => drafting.change(id, "memory", chosen)}
          />
        </Field>
      )}
      {valueField("value")}
      {valueField("left")}
      {is !== undefined && (
        <Field label="Is">
          <Choice
            label="Comparison"
            value={is}
            options={Object.entries(drafting.offer.comparisons)}
            onChoose={(chosen) => drafting.change(id, "is", chosen)}
          />
        </Field>
      )}
      {valueField("right")}
      {drafting.kindOf(node)?.outputs.map((output) => (
        <Field key={output} label={sentenceCase(output)}>
          <Choice
            label={sentenceCase(output)}
            value={String(node[output] ?? "")}
            options={[["", "Nothing"], ...targets]}
            onChoose={(chosen) => drafting.connect(id, output, chosen || null)}
          />
        </Field>
      ))}
    </>
  );
}
