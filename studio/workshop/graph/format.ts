// A graph as script/graph/format.py has it, and the changes that the editor makes to one.
// None of them checks anything: a graph may be wrong, and Python says where.

export type Type = "number" | "boolean" | "text";
export type Constant = number | boolean | string;
export type Value = Constant | { memory?: string; event?: string };
export type Corner = [x: number, y: number];

export interface Memory {
  type: Type;
  default?: Constant | null;
}

export interface GraphNode {
  kind: string;
  memory?: string;
  value?: Value;
  left?: Value;
  is?: string;
  right?: Value;
  /** Its outputs, each with the node that it leads to. */
  [output: string]: unknown;
}

export type Graph = {
  memories: Record<string, Memory>;
  nodes: Record<string, GraphNode>;
  layout: Record<string, Corner>;
};

export const LIT = "lit";
export const ZEROS: Record<Type, Constant> = { number: 0, boolean: false, text: "" };
const VALUE_FIELDS = ["value", "left", "right"] as const;

export function typeOfConstant(constant: Constant): Type {
  if (typeof constant === "string") return "text";
  return typeof constant === "number" ? "number" : "boolean";
}

/** Names are the user's, and may be those of what every object inherits. */
export function entryOf<Entry>(table: Record<string, Entry>, name: string): Entry | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}

export function without<Entry>(table: Record<string, Entry>, name: string): Record<string, Entry> {
  return Object.fromEntries(Object.entries(table).filter(([key]) => key !== name));
}

export function freeName(wanted: string, taken: object): string {
  let name = wanted;
  for (let number = 2; Object.hasOwn(taken, name); number++) name = `${wanted}-${number}`;
  return name;
}

export function withNode(graph: Graph, id: string, node: GraphNode): Graph {
  return { ...graph, nodes: { ...graph.nodes, [id]: node } };
}

export function withCorner(graph: Graph, id: string, [x, y]: Corner): Graph {
  return { ...graph, layout: { ...graph.layout, [id]: [Math.round(x), Math.round(y)] } };
}

export function withMemory(graph: Graph, name: string, memory: Memory): Graph {
  return { ...graph, memories: { ...graph.memories, [name]: memory } };
}

export function connected(node: GraphNode, output: string, target: string | null): GraphNode {
  return target === null ? (without(node, output) as GraphNode) : { ...node, [output]: target };
}

export function withNodes(graph: Graph, change: (node: GraphNode) => GraphNode): Graph {
  const entries = Object.entries(graph.nodes).map(([id, node]) => [id, change(node)]);
  return { ...graph, nodes: Object.fromEntries(entries) };
}

/** The memory keeps its position, and the nodes that use it follow. */
export function withMemoryRenamed(graph: Graph, from: string, to: string): Graph {
  const memories = Object.entries(graph.memories).map(([name, memory]) => [
    name === from ? to : name,
    memory,
  ]);
  return withNodes({ ...graph, memories: Object.fromEntries(memories) }, (node) => {
    const renamed = { ...node };
    if (node.memory === from) renamed.memory = to;
    for (const field of VALUE_FIELDS) {
      const value = node[field];
      if (typeof value === "object" && value.memory === from) renamed[field] = { memory: to };
    }
    return renamed;
  });
}
