import { Graph as Layout, layout } from "@dagrejs/dagre";
import { useMemo } from "preact/hooks";
import type { Point } from "../../math/geometry";
import type { GraphPanel } from "../../python/messages";
import { shorten } from "../../ui/format";

const LETTER_WIDTH = 6.4;
const NODE_HEIGHT = 20;
const LONGEST_NAME = 28;

export default function Graph({ graph }: { graph: GraphPanel }) {
  const { width, height, nodes, edges } = useMemo(
    () => arrange(graph),
    [JSON.stringify([graph.nodes, graph.edges])],
  );
  return (
    <svg
      class="graph"
      viewBox={`0 0 ${width} ${height}`}
      width={width}
      role="img"
      aria-label={`Active: ${graph.active.join(", ") || "none"}`}
    >
      <marker
        id="arrow"
        viewBox="0 0 8 8"
        refX="8"
        refY="4"
        markerWidth="6"
        markerHeight="6"
        orient="auto"
      >
        <path d="M0 0 8 4 0 8z" />
      </marker>
      {edges.map(({ points, label, x, y }, index) => (
        <g key={index}>
          <polyline
            points={points.map((point) => `${point.x},${point.y}`).join(" ")}
            marker-end="url(#arrow)"
          />
          {label && (
            <text class="edge-label" x={x} y={y}>
              {label}
            </text>
          )}
        </g>
      ))}
      {nodes.map(({ name, x, y, width }) => (
        <g key={name} class={graph.active.includes(name) ? "active" : undefined}>
          <rect
            x={x - width / 2}
            y={y - NODE_HEIGHT / 2}
            width={width}
            height={NODE_HEIGHT}
            rx={5}
          />
          <text x={x} y={y}>
            {shorten(name, LONGEST_NAME)}
          </text>
        </g>
      ))}
    </svg>
  );
}

interface Arrangement {
  width: number;
  height: number;
  nodes: (Point & { name: string; width: number })[];
  edges: (Point & { points: Point[]; label: string })[];
}

function arrange(graph: GraphPanel): Arrangement {
  const widthOf = (text: string) => Math.min(text.length, LONGEST_NAME) * LETTER_WIDTH;
  // Nodes go by number, because the library keeps them in plain objects.
  const idOf = (name: string) => `n${graph.nodes.indexOf(name)}`;
  const arranged = new Layout({ multigraph: true });
  arranged.setGraph({ nodesep: 14, ranksep: 16, marginx: 4, marginy: 4 });
  for (const name of graph.nodes) {
    arranged.setNode(idOf(name), { name, width: widthOf(name) + 16, height: NODE_HEIGHT });
  }
  graph.edges.forEach(([from, to, text], index) => {
    const label = shorten(text, LONGEST_NAME);
    const room = label ? { width: widthOf(label), height: 12 } : {};
    arranged.setEdge(idOf(from), idOf(to), { label, ...room }, `e${index}`);
  });
  layout(arranged);
  return {
    ...arranged.graph(),
    nodes: arranged.nodes().map((id) => arranged.node(id)),
    edges: arranged.edges().map((edge) => arranged.edge(edge)),
  };
}
