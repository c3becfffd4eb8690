// Where the states and arrows of a layer go. It knows nothing of which are active.
import { Graph, layout } from "@dagrejs/dagre";
import type { Point, Size } from "../../math/geometry";
import type { LayerView, StateNode } from "../../python/messages";
import { shorten } from "../../ui/format";
import { routesOf } from "./routes";

export const MARKER_WIDTH = 16;
const LOOP_WIDTH = 20;
const TITLE_HEIGHT = 14;
const LEAF_HEIGHT = 22;
const LABEL_HEIGHT = 12;
const LONGEST_NAME = 22;
const MOST_STATES = 100;
const MOST_ARROWS = 200;

/** `x` and `y` are its middle. */
export interface StateBox extends Point, Size {
  state: StateNode;
  text: string;
  isParent: boolean;
}

/** All the transitions from one state to another share an arrow. */
interface Link {
  source: string;
  target: string;
  transitions: number[];
  text: string;
}

export interface Arrow extends Link {
  path: string;
  label: Point;
}

export interface Arrangement extends Size {
  /** Parents come before their children. */
  boxes: StateBox[];
  arrows: Arrow[];
}

/** Null for a layer that is too large to lay out while the user waits. */
export function arrange(layer: LayerView): Arrangement | null {
  const links = linksOf(layer);
  if (layer.states.length > MOST_STATES || links.length > MOST_ARROWS) return null;
  // States go by number, because the library keeps them in plain objects.
  const ids = new Map(layer.states.map(({ name }, index) => [name, `n${index}`]));
  const idOf = (name: string) => ids.get(name) as string;
  const parents = new Set(layer.states.map(({ parent }) => parent));
  const graph = new Graph({ compound: true });
  graph.setGraph({ nodesep: 12, edgesep: 10, ranksep: 22, marginx: 2, marginy: 4 });
  for (const state of layer.states) {
    graph.setNode(idOf(state.name), parents.has(state.name) ? {} : roomFor(state, links));
    if (state.parent !== null) graph.setParent(idOf(state.name), idOf(state.parent));
  }
  for (const { source, target, text } of links.filter((link) => !isLoop(link))) {
    const label = { width: labelWidth(text), height: LABEL_HEIGHT, labelpos: "c" };
    graph.setEdge(idOf(source), idOf(target), label);
  }
  layout(graph);

  // The library leaves no room for a parent's name, so all below its top edge moves down.
  const topOf = (name: string) => graph.node(idOf(name)).y - graph.node(idOf(name)).height / 2;
  const tops = [...new Set([...parents].filter((name) => name !== null).map(topOf))];
  const lowered = (y: number) => y + TITLE_HEIGHT * tops.filter((top) => top < y).length;
  const moved = ({ x, y }: Point) => ({ x, y: lowered(y) });

  const boxes = layer.states.map((state): StateBox => {
    const { x, y, width, height, before = 0, after = 0 } = graph.node(idOf(state.name));
    const [top, bottom] = [lowered(y - height / 2), lowered(y + height / 2)];
    const isParent = parents.has(state.name);
    const room = width - (state.initial ? MARKER_WIDTH : 0) - 12;
    return {
      state,
      isParent,
      text: isParent ? fitted(state.name, room) : shorten(state.name, LONGEST_NAME),
      x: x + (before - after) / 2,
      y: (top + bottom) / 2,
      width: width - before - after,
      height: bottom - top,
    };
  });
  const boxOf = (name: string) => boxes.find(({ state }) => state.name === name) as StateBox;
  const courses = links.map((link) => {
    const [from, to] = [boxOf(link.source), boxOf(link.target)];
    const beside = from.x + from.width / 2 + LOOP_WIDTH + labelWidth(link.text) / 2;
    if (isLoop(link)) return { link, from, to, bends: [], label: { x: beside, y: from.y } };
    const edge = graph.edge(idOf(link.source), idOf(link.target));
    return { link, from, to, bends: edge.points.slice(1, -1).map(moved), label: moved(edge) };
  });
  const paths = routesOf(courses);
  const arrows = courses.map(({ link, label }, at) => ({ ...link, label, path: paths[at] ?? "" }));
  const { width, height } = graph.graph();
  return { width, height: lowered(height), boxes, arrows };
}

function linksOf({ transitions }: LayerView): Link[] {
  const groups = Map.groupBy(transitions, ({ source, target }) => JSON.stringify([source, target]));
  return [...groups.values()].map((group) => ({
    source: group[0]?.source ?? "",
    target: group[0]?.target ?? "",
    transitions: group.map((each) => transitions.indexOf(each)),
    text: shorten(group.map(({ name }) => name).join(", "), LONGEST_NAME),
  }));
}

function isLoop({ source, target }: Link): boolean {
  return source === target;
}

/** A leaf has its initial marker before it, and its loop after it. */
function roomFor({ name, initial }: StateNode, links: Link[]) {
  const loop = links.find((link) => isLoop(link) && link.source === name);
  const before = initial ? MARKER_WIDTH : 0;
  const after = loop ? LOOP_WIDTH + labelWidth(loop.text) : 0;
  const own = Math.max(48, nameWidth(shorten(name, LONGEST_NAME)) + 18);
  return { width: before + own + after, height: LEAF_HEIGHT, before, after };
}

function fitted(name: string, room: number): string {
  let length = name.length;
  while (length > 2 && nameWidth(shorten(name, length)) > room) length--;
  return shorten(name, length);
}

const ruler = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
// Both are measured in bold, which is how they look when active.
const nameWidth = (text: string) => widthOf(text, 11.5);
const labelWidth = (text: string) => widthOf(text, 10.5);

function widthOf(text: string, size: number): number {
  ruler.font = `600 ${size}px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}
