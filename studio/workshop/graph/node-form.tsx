import { Button } from "../../ui/buttons";
import { Choice, type Option } from "../../ui/choice";
import { ChoiceField, Field, FlawNote, sentenceCase } from "../panels/fields";
import type { GraphState } from "./graph-state";
import { ValueInput } from "./values";

interface NodeFormProps {
  graphState: GraphState;
  onChoose(id: string): void;
  onRemoved(): void;
}

/** All that the canvas does but arranging can be done here too. */
export function NodeForm({ graphState, onChoose, onRemoved }: NodeFormProps) {
  const ids = Object.keys(graphState.graph.value.nodes);
  const id = graphState.selected.value;
  const flaw = graphState.formState.flawIn("graph");
  const remove = (removed: string) => {
    graphState.remove(removed);
    onRemoved();
  };
  return (
    <section class="stack top-strip form-section" aria-label="Selected node">
      <div class="line">
        <h3>
          Nodes{" "}
          <span class="aside">
            {ids.length} of {graphState.choices.max_nodes}
          </span>
        </h3>
        {id !== null && (
          <Button class="link" onClick={() => remove(id)}>
            Remove node
          </Button>
        )}
      </div>
      <Choice
        label="Node"
        value={id ?? ""}
        options={ids.map((each) => [each, graphState.nameOf(each)])}
        otherwise="Select a node…"
        onChoose={onChoose}
      />
      {id === null && <p class="aside">Drag from a dot on a node's right to connect it.</p>}
      {id !== null && <NodeFields key={id} graphState={graphState} id={id} />}
      {flaw && id !== null && flaw.node === id && <FlawNote flaw={{ ...flaw, path: "" }} />}
    </section>
  );
}

function NodeFields({ graphState, id }: { graphState: GraphState; id: string }) {
  const node = graphState.node(id);
  if (!node) return null;
  const { memory, is } = node;
  const targets = Object.entries(graphState.graph.value.nodes)
    .filter(([other, each]) => other !== id && graphState.kindOf(each)?.group !== "event")
    .map(([other]): Option => [other, graphState.nameOf(other)]);
  const valueField = (field: "value" | "left" | "right") => {
    const [label, value] = [sentenceCase(field), node[field]];
    if (value === undefined) return null;
    return (
      <Field label={label}>
        <ValueInput
          graphState={graphState}
          label={label}
          value={value}
          onValue={(changed) => graphState.change(id, field, changed)}
        />
      </Field>
    );
  };
  return (
    <>
      {memory !== undefined && (
        <ChoiceField
          label="Memory"
          value={memory}
          options={graphState.memoryNames.map((name) => [name, name])}
          otherwise={`${memory} (missing)`}
          onChoose={(chosen) => graphState.change(id, "memory", chosen)}
        />
      )}
      {valueField("value")}
      {valueField("left")}
      {is !== undefined && (
        <ChoiceField
          caption="Is"
          label="Comparison"
          value={is}
          options={Object.entries(graphState.choices.comparisons)}
          onChoose={(chosen) => graphState.change(id, "is", chosen)}
        />
      )}
      {valueField("right")}
      {graphState.kindOf(node)?.outputs.map((output) => (
        <ChoiceField
          key={output}
          label={sentenceCase(output)}
          value={String(node[output] ?? "")}
          options={[["", "Nothing"], ...targets]}
          onChoose={(chosen) => graphState.connect(id, output, chosen || null)}
        />
      ))}
    </>
  );
}
