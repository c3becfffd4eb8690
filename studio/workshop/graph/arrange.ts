import dagre from "@dagrejs/dagre";
import type { Corner } from "./format";

export const NODE_WIDTH = 168;
export const NODE_HEIGHT = 64;
export const GRID = 8;
const GAP = { across: 48, down: 32 };

export interface Wire {
  source: string;
  output: string;
  target: string;
}

/** From left to right, along the wires. */
export function arranged(ids: string[], wires: Wire[]): Record<string, Corner> {
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: GAP.across, nodesep: GAP.down });
  // By number, because the library keeps its nodes in plain objects.
  const keyOf = (id: string) => String(ids.indexOf(id));
  for (const id of ids) graph.setNode(keyOf(id), { width: NODE_WIDTH, height: NODE_HEIGHT });
  for (const { source, target } of wires) graph.setEdge(keyOf(source), keyOf(target), {});
  // Without this, `else` may end up above `then`, and their wires cross.
  dagre.layout(graph, { disableOptimalOrderHeuristic: true });
  const corners = ids.map((id) => {
    const { x, y } = graph.node(keyOf(id));
    return [id, [onGrid(x - NODE_WIDTH / 2), onGrid(y - NODE_HEIGHT / 2)]];
  });
  return Object.fromEntries(corners);
}

/** The corner itself, or else the first below it where a node covers no other. */
export function freeCorner([x, y]: Corner, taken: Corner[]): Corner {
  const covered = taken.find(
    ([left, top]) => Math.abs(left - x) < NODE_WIDTH + GRID && Math.abs(top - y) < NODE_HEIGHT,
  );
  if (!covered) return [onGrid(x), onGrid(y)];
  return freeCorner([x, covered[1] + NODE_HEIGHT + GAP.down], taken);
}

export function rightOf([x, y]: Corner): Corner {
  return [x + NODE_WIDTH + GAP.across, y];
}

function onGrid(length: number): number {
  return Math.round(length / GRID) * GRID;
}
