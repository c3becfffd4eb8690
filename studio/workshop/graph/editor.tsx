import { ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { clamp } from "../../math/geometry";
import type { FormChoices, NodeKind } from "../../python/messages";
import { Button, IconButton } from "../../ui/buttons";
import { claimUndo } from "../keys";
import type { FormState } from "../state/form-state";
import { NODE_HEIGHT, NODE_WIDTH } from "./arrange";
import { Canvas, TONES } from "./canvas";
import type { Corner } from "./format";
import { FITTING } from "./framing";
import { GraphState } from "./graph-state";
import { Memories } from "./memories";
import { NodeForm } from "./node-form";
import "@xyflow/react/dist/base.css";
import "../../styles/workshop-graph.css";

interface GraphEditorProps {
  choices: FormChoices;
  formState: FormState;
  /** Each change of it selects the node that has the flaw. */
  revealCount: number;
}

// A graph's selection outlasts a look at another object.
const graphStates = new WeakMap<FormState, GraphState>();

export default function GraphEditor(props: GraphEditorProps) {
  return (
    <ReactFlowProvider>
      <Editor {...props} />
    </ReactFlowProvider>
  );
}

function Editor({ choices, formState, revealCount }: GraphEditorProps) {
  const graphState = useMemo(
    () => graphStates.get(formState) ?? new GraphState(choices, formState),
    [],
  );
  graphStates.set(formState, graphState);
  const flow = useReactFlow();
  const root = useRef<HTMLDivElement>(null);
  const area = useRef<HTMLDivElement>(null);
  const frame = () => (area.current as HTMLElement).getBoundingClientRect();

  /** Selects a node, and pans no further than it takes to see it. */
  const show = (id: string) => {
    graphState.select(id);
    const [left, top] = graphState.graph.value.layout[id] ?? [0, 0];
    const { x, y, zoom } = flow.getViewport();
    const shifted = (shift: number, at: number, length: number, room: number) =>
      clamp(shift, 16 - at * zoom, room - 16 - (at + length) * zoom);
    flow.setViewport({
      x: shifted(x, left, NODE_WIDTH, frame().width),
      y: shifted(y, top, NODE_HEIGHT, frame().height),
      zoom,
    });
  };
  const add = (kind: NodeKind) => {
    const { left, top, width, height } = frame();
    const { x, y } = flow.screenToFlowPosition({ x: left + width / 2, y: top + height / 2 });
    const middle: Corner = [x - NODE_WIDTH / 2, y - NODE_HEIGHT / 2];
    show(graphState.add(kind, middle));
  };
  const arrange = () => {
    graphState.arrange();
    requestAnimationFrame(() => flow.fitView(FITTING));
  };
  useEffect(() => claimUndo(root.current as Element, (to) => graphState.step(to)), []);
  useEffect(() => {
    const flawed = formState.flawIn("graph")?.node;
    if (revealCount > 0 && flawed) show(flawed);
  }, [revealCount]);

  return (
    <div ref={root} class="graph-editor">
      <Palette graphState={graphState} onAdd={add} />
      <div class="graph-area">
        <Canvas graphState={graphState} frame={area} />
        <div class="graph-tools">
          <IconButton
            icon="undo"
            label="Undo in the graph"
            disabled={graphState.history.done.value.length === 0}
            onClick={() => graphState.step("undo")}
          />
          <IconButton
            icon="redo"
            label="Redo in the graph"
            disabled={graphState.history.undone.value.length === 0}
            onClick={() => graphState.step("redo")}
          />
          <IconButton icon="minus" label="Shrink the graph" onClick={() => flow.zoomOut()} />
          <IconButton icon="plus" label="Magnify the graph" onClick={() => flow.zoomIn()} />
          <IconButton icon="fit" label="Show all nodes" onClick={() => flow.fitView(FITTING)} />
          <Button title="Lay the nodes out from left to right" onClick={arrange}>
            Arrange
          </Button>
        </div>
      </div>
      <div class="graph-side">
        <NodeForm graphState={graphState} onChoose={show} onRemoved={() => area.current?.focus()} />
        <Memories graphState={graphState} />
      </div>
    </div>
  );
}

function Palette({ graphState, onAdd }: { graphState: GraphState; onAdd(kind: NodeKind): void }) {
  const { node_kinds, max_nodes } = graphState.choices;
  const count = Object.keys(graphState.graph.value.nodes).length;
  return (
    <fieldset
      class="wrap-line top-strip palette"
      aria-label="Add a node"
      disabled={count >= max_nodes}
    >
      <span class="aside">Add</span>
      {node_kinds.map((kind) => (
        <Button key={kind.kind} class={`pill ${TONES[kind.group]}`} onClick={() => onAdd(kind)}>
          {kind.name}
        </Button>
      ))}
    </fieldset>
  );
}
