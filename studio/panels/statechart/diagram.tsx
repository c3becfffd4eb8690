import { useId, useMemo } from "preact/hooks";
import type { Point } from "../../math/geometry";
import type { LayerView, TransitionEdge } from "../../python/messages";
import { type Arrow, arrange, MARKER_WIDTH, type StateBox } from "./arrange";
import { pathOf } from "./format";

// Below this the names are too small to read, so the diagram scrolls instead.
const SMALLEST_SCALE = 0.8;
const EMPHASES = ["plain", "exit", "via", "won"] as const;
type Emphasis = (typeof EMPHASES)[number];

/** It is laid out once, so give it a new key for another chart. */
export function Diagram({ layer }: { layer: LayerView }) {
  const arranged = useMemo(() => arrange(layer), []);
  const id = useId();
  if (!arranged) return <p class="aside">This layer is too large to draw.</p>;
  const { width, height, boxes } = arranged;
  const arrows = arranged.arrows
    .map((arrow) => ({ ...arrow, emphasis: emphasisOf(arrow, layer) }))
    .sort((a, b) => EMPHASES.indexOf(a.emphasis) - EMPHASES.indexOf(b.emphasis));
  const classOf = ({ state, isParent }: StateBox) =>
    `${isParent ? "parent" : "leaf"}${layer.path.includes(state.name) ? " active" : ""}`;
  return (
    <div class="diagram" tabIndex={0}>
      <svg
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: `${width}px`, minWidth: `${width * SMALLEST_SCALE}px` }}
        role="img"
        aria-label={`States of ${layer.name}. Active: ${pathOf(layer) || "none"}`}
      >
        {EMPHASES.map((emphasis) => (
          <Arrowhead key={emphasis} id={id + emphasis} emphasis={emphasis} />
        ))}
        {boxes.map((box) => (
          <rect
            key={box.state.name}
            class={classOf(box)}
            x={box.x - box.width / 2}
            y={box.y - box.height / 2}
            width={box.width}
            height={box.height}
            rx={6}
          >
            <title>{box.state.name}</title>
          </rect>
        ))}
        {arrows.map(({ transitions, path, emphasis }) => (
          <path
            key={transitions[0]}
            class={`arrow ${emphasis}`}
            d={path}
            marker-end={`url(#${id}${emphasis})`}
          />
        ))}
        {arrows.map(({ transitions, label, text, emphasis }) => (
          <text key={transitions[0]} class={`label ${emphasis}`} x={label.x} y={label.y}>
            <title>
              {transitions.map((index) => inWords(layer.transitions[index])).join("\n")}
            </title>
            {text}
          </text>
        ))}
        {boxes.map((box) => (
          <Name key={box.state.name} box={box} kind={classOf(box)} />
        ))}
      </svg>
    </div>
  );
}

function emphasisOf({ source, transitions }: Arrow, { via, won, path }: LayerView): Emphasis {
  if (via !== null && transitions.includes(via)) return won ? "won" : "via";
  return source === path.at(-1) ? "exit" : "plain";
}

function inWords(edge: TransitionEdge | undefined): string {
  if (!edge) return "";
  const terms = [`${edge.source} → ${edge.target}`, ...edge.terms, `priority ${edge.priority}`];
  return `${edge.name}: ${terms.join(", ")}`;
}

function Arrowhead({ id, emphasis }: { id: string; emphasis: Emphasis }) {
  const size = { plain: 6, exit: 6, via: 8, won: 11 }[emphasis];
  return (
    <marker
      id={id}
      class={emphasis}
      viewBox="0 0 8 8"
      refX="7"
      refY="4"
      markerUnits="userSpaceOnUse"
      markerWidth={size}
      markerHeight={size}
      orient="auto"
    >
      <path d="M0 0 8 4 0 8z" />
    </marker>
  );
}

/** A leaf's name is in its middle, and a parent's in its corner. */
function Name({ box, kind }: { box: StateBox; kind: string }) {
  const { state, isParent, text } = box;
  const left = box.x - box.width / 2;
  const y = isParent ? box.y - box.height / 2 + 11 : box.y;
  const x = isParent ? left + 6 + (state.initial ? MARKER_WIDTH + 2 : 0) : box.x;
  return (
    <>
      {state.initial && <InitialMarker x={isParent ? x - 2 : left} y={y} />}
      <text class={kind} x={x} y={y}>
        {text}
      </text>
    </>
  );
}

/** A dot, and an arrow whose tip is at the point. */
function InitialMarker({ x, y }: Point) {
  return (
    <g class="initial" transform={`translate(${x} ${y})`}>
      <circle cx={3 - MARKER_WIDTH} r={3} />
      <path d="M-11-.5h6V-3l5 3-5 3V.5h-6z" />
    </g>
  );
}
