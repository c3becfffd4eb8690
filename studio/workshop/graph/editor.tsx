import { ReactFlowProvider, useReactFlow } from "@xyflow/react";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { clamp } from "../../math/search";
import type { FormChoices, NodeKind } from "../../python/messages";
import { IconButton } from "../../ui/icon";
import { isTyping, shortcutOf } from "../keys";
import type { Sheet } from "../state/form-state";
import { NODE_HEIGHT, NODE_WIDTH } from "./arrange";
import { Canvas } from "./canvas";
import type { Corner } from "./format";
import { FITTING } from "./framing";
import { Drafting } from "./graph-state";
import { Memories } from "./memories";
import { NodeForm } from "./node-form";
import "@xyflow/react/dist/base.css";
import "../../styles/workshop-graph.css";

interface GraphEditorProps {
  offer: FormChoices;
  sheet: Sheet;
  /** Each change of it selects the node that has the flaw. */
  visits: number;
}

// A graph's history outlasts a look at another object.
const draftings = new WeakMap<Sheet, Drafting>();

export default function GraphEditor(props: GraphEditorProps) {
  return (
    <ReactFlowProvider>
      <Editor {...props} />
    </ReactFlowProvider>
  );
}

function Editor({ offer, sheet, visits }: GraphEditorProps) {
  const drafting = useMemo(() => draftings.get(sheet) ?? new Drafting(offer, sheet), []);
  draftings.set(sheet, drafting);
  const flow = useReactFlow();
  const area = useRef<HTMLDivElement>(null);
  const frame = () => (area.current as HTMLElement).getBoundingClientRect();

  /** Selects a node, and pans no further than it takes to see it. */
  const show = (id: string) => {
    drafting.select(id);
    const [left, top] = drafting.graph.value.layout[id] ?? [0, 0];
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
    show(drafting.add(kind, middle));
  };
  const arrange = () => {
    drafting.arrange();
    requestAnimationFrame(() => flow.fitView(FITTING));
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const shortcut = shortcutOf(event);
    if (shortcut === null || shortcut === "save" || isTyping(event)) return;
    event.preventDefault();
    drafting[shortcut]();
  };
  useEffect(() => {
    const flawed = sheet.flawIn("graph")?.node;
    if (visits > 0 && flawed) show(flawed);
  }, [visits]);

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of the controls in it
    <div class="graph-editor" onKeyDown={onKeyDown}>
      <Palette drafting={drafting} onAdd={add} />
      <div class="graph-area">
        <Canvas drafting={drafting} frame={area} />
        <div class="graph-tools">
          <IconButton
            icon="undo"
            label="Undo in the graph"
            disabled={drafting.done.value.length === 0}
            onClick={() => drafting.undo()}
          />
          <IconButton
            icon="redo"
            label="Redo in the graph"
            disabled={drafting.undone.value.length === 0}
            onClick={() => drafting.redo()}
          />
          <IconButton icon="minus" label="Shrink the graph" onClick={() => flow.zoomOut()} />
          <IconButton icon="plus" label="Magnify the graph" onClick={() => flow.zoomIn()} />
          <IconButton icon="fit" label="Show all nodes" onClick={() => flow.fitView(FITTING)} />
          <button type="button" title="Lay the nodes out from left to right" onClick={arrange}>
            Arrange
          </button>
        </div>
      </div>
      <div class="graph-side">
        <NodeForm drafting={drafting} onChoose={show} onRemoved={() => area.current?.focus()} />
        <Memories drafting={drafting} />
      </div>
    </div>
  );
}

function Palette({ drafting, onAdd }: { drafting: Drafting; onAdd(kind: NodeKind): void }) {
  const { node_kinds, max_nodes } = drafting.offer;
  const count = Object.keys(drafting.graph.value.nodes).length;
  return (
    <fieldset class="palette" aria-label="Add a node" disabled={count >= max_nodes}>
      <span class="aside">Add</span>
      {node_kinds.map((kind) => (
        <button
          key={kind.kind}
          type="button"
          class={`of-${kind.group}`}
          onClick={() => onAdd(kind)}
        >
          {kind.name}
        </button>
      ))}
    </fieldset>
  );
}
