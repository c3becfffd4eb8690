import { useSignal } from "@preact/signals";
import { Button, IconButton } from "../../ui/buttons";
import { Choice } from "../../ui/choice";
import { FlawNote } from "../panels/fields";
import {
  freeName,
  LIT,
  type Memory,
  type Type,
  withMemory,
  withMemoryRenamed,
  without,
  ZEROS,
} from "./format";
import type { GraphState } from "./graph-state";
import { ConstantInput, TYPE_OPTIONS } from "./values";

export function Memories({ graphState }: { graphState: GraphState }) {
  const graph = graphState.graph.value;
  const memories = Object.keys(graph.memories);
  const most = graphState.choices.max_memories;
  const add = () => {
    graphState.commit(withMemory(graph, freeName("memory", graph.memories), { type: "number" }));
  };
  return (
    <section class="stack top-strip form-section" aria-label="Memories">
      <div class="line">
        <h3>
          Memories{" "}
          <span class="aside">
            {memories.length} of {most}
          </span>
        </h3>
        <Button class="link" disabled={memories.length >= most} onClick={add}>
          Add memory
        </Button>
      </div>
      {memories.map((name, index) => (
        // By position, so that the field keeps the focus while its name changes.
        <MemoryRow key={index} graphState={graphState} name={name} />
      ))}
      <p class="aside">
        Every graph also has <code>{LIT}</code>, which is true while the finish is active.
      </p>
    </section>
  );
}

function MemoryRow({ graphState, name }: { graphState: GraphState; name: string }) {
  const graph = graphState.graph.value;
  const memory = graph.memories[name] as Memory;
  /** A name that the graph cannot even hold, so Python cannot be asked about it. */
  const heldBack = useSignal<{ typed: string; text: string } | null>(null);
  const rename = (typed: string) => {
    const isTaken = typed !== name && graphState.memoryNames.includes(typed);
    // A key of digits would move to the front, away from under the cursor.
    if (isTaken || /^\d*$/.test(typed)) {
      const text = isTaken ? "another memory has this name" : "a name starts with a letter";
      heldBack.value = { typed, text };
    } else {
      heldBack.value = null;
      graphState.commit(withMemoryRenamed(graph, name, typed), "name of a memory");
    }
  };
  const change = (to: Memory, subject?: string) =>
    graphState.commit(withMemory(graph, name, to), subject);
  const flaw = graphState.formState.flawIn("graph");
  const problem = heldBack.value?.text ?? (flaw?.memory === name ? flaw.text : null);
  return (
    <fieldset class="memory" aria-label={`Memory ${name}`}>
      <input
        type="text"
        aria-label="Memory name"
        aria-invalid={problem !== null}
        spellcheck={false}
        value={heldBack.value?.typed ?? name}
        onInput={(event) => rename(event.currentTarget.value.toWellFormed())}
        onBlur={() => (heldBack.value = null)}
      />
      <Choice
        label="Type"
        value={memory.type}
        options={TYPE_OPTIONS}
        onChoose={(type) => change({ type: type as Type })}
      />
      <ConstantInput
        label="Starts as"
        value={memory.default ?? ZEROS[memory.type]}
        onValue={(start) => change({ ...memory, default: start }, `start of ${name}`)}
      />
      <IconButton
        icon="close"
        label={`Remove ${name}`}
        onClick={() => graphState.commit({ ...graph, memories: without(graph.memories, name) })}
      />
      {problem !== null && <FlawNote flaw={{ path: "", text: problem }} />}
    </fieldset>
  );
}
