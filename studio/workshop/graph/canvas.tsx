import { useSignal } from "@preact/signals";
import {
  Background,
  type Connection,
  type Edge,
  Handle,
  type Node,
  type NodeProps,
  type OnEdgesChange,
  type OnNodesChange,
  Position,
  ReactFlow,
} from "@xyflow/react";
import type { RefObject } from "preact";
import { useMemo } from "preact/hooks";
import type { NodeKind } from "../../python/messages";
import { Icon } from "../../ui/icon";
import { GRID, type Wire } from "./arrange";
import { FIRST_FITTING, useSteadyFraming } from "./framing";
import type { GraphState } from "./graph-state";

type Card = Node<{ title: string; kind?: NodeKind; isIdle: boolean; flaw: string | null }>;

/** The class that colours each group of nodes. */
export const TONES = { event: "good", memory: "accent", condition: "warn", finish: "of-finish" };

const NODE_TYPES = { card: NodeCard };
const SNAP: [number, number] = [GRID, GRID];

const idOf = ({ source, output }: Wire) => `${source}:${output}`;

interface CanvasProps {
  graphState: GraphState;
  frame: RefObject<HTMLDivElement | null>;
}

export function Canvas({ graphState, frame }: CanvasProps) {
  /** The cards as the library last changed them: measured, and perhaps in the midst of a drag. */
  const live = useSignal<Card[]>([]);
  const chosenWire = useSignal<string | null>(null);
  const [graph, wires] = [graphState.graph.value, graphState.wires.value];
  const [selected, checked] = [graphState.selected.value, graphState.formState.checked.value];
  const cards = useMemo(
    () => cardsOf(graphState, live.value),
    [graph, selected, checked, live.value],
  );
  const edges = useMemo(
    () => wires.map((wire) => edgeOf(graphState, wire, idOf(wire) === chosenWire.value)),
    [wires, checked, chosenWire.value],
  );
  useSteadyFraming(frame);

  const onNodesChange: OnNodesChange<Card> = (changes) => {
    const after = changes.applyTo(cardsOf(graphState, live.value));
    live.value = after;
    graphState.select(after.find((card) => card.selected)?.id ?? null);
    for (const { id, position, dragging } of after) {
      const [x, y] = graphState.graph.value.layout[id] ?? [];
      const hasMoved = position.x !== x || position.y !== y;
      if (hasMoved && !dragging) graphState.move(id, [position.x, position.y]);
    }
  };
  const onEdgesChange: OnEdgesChange = (changes) => {
    chosenWire.value = changes.applyTo(edges).find((edge) => edge.selected)?.id ?? null;
  };
  const onConnect = ({ source, sourceHandle, target }: Connection) => {
    if (sourceHandle) graphState.connect(source, sourceHandle, target);
  };
  // The library would listen for this key in the whole page, and so also on the map.
  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key !== "Delete" && key !== "Backspace") return;
    const wire = wires.find((each) => idOf(each) === chosenWire.value);
    if (selected !== null) graphState.remove(selected);
    else if (wire) graphState.connect(wire.source, wire.output, null);
    else return;
    frame.current?.focus();
  };

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: a click on a wire leaves the focus here
    <div ref={frame} class="graph-canvas" tabIndex={-1} onKeyDown={onKeyDown}>
      <ReactFlow
        aria-label="Nodes"
        nodes={cards}
        edges={edges}
        nodeTypes={NODE_TYPES}
        onNodesChange={onNodesChange}
        onEdgesChange={onEdgesChange}
        onConnect={onConnect}
        edgesFocusable={false}
        deleteKeyCode={null}
        selectionKeyCode={null}
        multiSelectionKeyCode={null}
        panActivationKeyCode={null}
        connectionRadius={36}
        snapToGrid
        snapGrid={SNAP}
        minZoom={0.25}
        maxZoom={1.5}
        fitView
        fitViewOptions={FIRST_FITTING}
      >
        <Background gap={GRID * 2} />
      </ReactFlow>
    </div>
  );
}

function cardsOf(graphState: GraphState, live: Card[]): Card[] {
  const { nodes, layout } = graphState.graph.value;
  const flaw = graphState.formState.flawIn("graph");
  const idle = graphState.formState.checked.value?.idle ?? [];
  return Object.entries(nodes).map(([id, node]) => {
    const before = live.find((card) => card.id === id);
    const [x, y] = layout[id] ?? [0, 0];
    const data = {
      title: graphState.titleOf(id),
      kind: graphState.kindOf(node),
      isIdle: idle.includes(id),
      flaw: flaw?.node === id ? flaw.text : null,
    };
    const state = data.flaw ? ", has an error" : data.isIdle ? ", never runs" : "";
    return {
      ...before,
      id,
      type: "card",
      position: before?.dragging ? before.position : { x, y },
      selected: graphState.selected.value === id,
      ariaLabel: graphState.nameOf(id) + state,
      data,
    };
  });
}

function edgeOf(graphState: GraphState, wire: Wire, selected: boolean): Edge {
  const { source, output, target } = wire;
  return {
    id: idOf(wire),
    source,
    sourceHandle: output,
    target,
    selected,
    className: graphState.formState.checked.value?.idle?.includes(source) ? "idle" : undefined,
    ariaLabel: `${graphState.nameOf(source)}, ${output}: ${graphState.nameOf(target)}`,
  };
}

function NodeCard({ id, data: { title, kind, isIdle, flaw } }: NodeProps<Card>) {
  const { group, outputs = [] } = kind ?? {};
  const state = flaw ? "flawed" : isIdle ? "idle" : "";
  return (
    <div class={`node-card ${group && TONES[group]} ${state}`} title={flaw ?? `${title} (${id})`}>
      {group !== "event" && <Handle type="target" position={Position.Left} />}
      <div class="node-words">
        <span class="line node-group">
          {flaw && <Icon name="damaged" />}
          {flaw ? "error" : isIdle ? "never runs" : group}
        </span>
        <strong>{title}</strong>
      </div>
      <div class="node-outputs">
        {outputs.map((output) => (
          <div key={output}>
            {outputs.length > 1 && output}
            <Handle id={output} type="source" position={Position.Right} />
          </div>
        ))}
      </div>
    </div>
  );
}
