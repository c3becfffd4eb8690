import { batch, computed, signal } from "@preact/signals";
import type { FormChoices, NodeKind } from "../../python/messages";
import type { FormState } from "../state/form-state";
import { UndoStack } from "../state/undo-stack";
import { arranged, freeCorner, rightOf, type Wire } from "./arrange";
import {
  type Corner,
  connected,
  entryOf,
  freeName,
  type Graph,
  type GraphNode,
  LIT,
  type Type,
  typeOfConstant,
  type Value,
  withCorner,
  withMemory,
  withNode,
  withNodes,
  without,
  ZEROS,
} from "./format";

/** The graph of a form, with the selection and the history of its editor. */
export class GraphState {
  /** Every node of it has a corner. */
  readonly graph = computed(() => this.placed(this.given));
  readonly wires = computed(() => this.wiresOf(this.graph.value));
  readonly selected = computed(() => {
    const id = this.chosen.value;
    return id !== null && this.node(id) ? id : null;
  });
  readonly history: UndoStack<Graph>;
  /** The type of each value that some event has. */
  readonly eventValues: Record<string, string>;
  private readonly chosen = signal<string | null>(null);

  constructor(
    readonly choices: FormChoices,
    readonly formState: FormState,
  ) {
    this.history = new UndoStack(formState.historyOf("graph"));
    this.eventValues = Object.assign({}, ...choices.node_kinds.map(({ values }) => values));
  }

  private get given(): Graph {
    return { memories: {}, nodes: {}, layout: {}, ...this.formState.form.value.behavior?.graph };
  }

  get memoryNames(): string[] {
    return [...Object.keys(this.graph.value.memories), LIT];
  }

  node(id: string): GraphNode | undefined {
    return entryOf(this.graph.value.nodes, id);
  }

  kindOf(node: GraphNode | undefined): NodeKind | undefined {
    return this.choices.node_kinds.find(({ kind }) => kind === node?.kind);
  }

  titleOf(id: string): string {
    const title = entryOf(this.formState.checked.value?.titles ?? {}, id);
    return title ?? this.kindOf(this.node(id))?.name ?? id;
  }

  /** Its title, with its id if another node has the same. */
  nameOf(id: string): string {
    const title = this.titleOf(id);
    const twins = Object.keys(this.graph.value.nodes).filter(
      (each) => this.titleOf(each) === title,
    );
    return twins.length > 1 ? `${title} (${id})` : title;
  }

  typeOf(value: Value): Type | undefined {
    if (typeof value !== "object") return typeOfConstant(value);
    if (value.event) return entryOf(this.eventValues, value.event) as Type | undefined;
    if (value.memory === LIT) return "boolean";
    return entryOf(this.graph.value.memories, value.memory ?? "")?.type;
  }

  select(id: string | null): void {
    this.chosen.value = id;
  }

  /** `subject` names what is changed, if it may be changed many times in a row. */
  commit(graph: Graph, subject = ""): void {
    batch(() => {
      this.history.record(this.given, subject);
      this.formState.changeBehavior({ graph });
    });
  }

  step(direction: "undo" | "redo"): void {
    batch(() => {
      const graph = this.history.step(direction, this.given);
      if (graph) this.formState.changeBehavior({ graph });
    });
  }

  /** To the right of the selected node, or else near a corner. It gives the new id. */
  add({ kind, start }: NodeKind, near: Corner): string {
    let graph = this.graph.value;
    const node = { ...start } as GraphNode;
    if (node.memory === "") {
      // It needs a memory of its value's type, which `lit` is not.
      const type = this.typeOf(node.value ?? 0) ?? "number";
      const known = this.memoryNames.find((memory) => this.typeOf({ memory }) === type);
      node.memory = known ?? freeName("count", graph.memories);
      if (known === undefined) graph = withMemory(graph, node.memory, { type });
    }
    const id = freeName(kind, graph.nodes);
    const beside = entryOf(graph.layout, this.selected.value ?? "");
    const corner = freeCorner(beside ? rightOf(beside) : near, Object.values(graph.layout));
    this.commit(withCorner(withNode(graph, id, node), id, corner));
    this.select(id);
    return id;
  }

  remove(id: string): void {
    const graph = withNodes(this.graph.value, (node) => {
      const into = this.kindOf(node)?.outputs.filter((output) => node[output] === id) ?? [];
      return into.reduce((rest, output) => connected(rest, output, null), node);
    });
    this.commit({ ...graph, nodes: without(graph.nodes, id), layout: without(graph.layout, id) });
  }

  connect(id: string, output: string, target: string | null): void {
    const node = this.node(id);
    if (node) this.commit(withNode(this.graph.value, id, connected(node, output, target)));
  }

  move(id: string, corner: Corner): void {
    this.commit(withCorner(this.graph.value, id, corner), `corner of ${id}`);
  }

  /** A constant takes the type of the memory or the value that it is set against. */
  change(id: string, field: keyof GraphNode, value: Value): void {
    const node = { ...this.node(id), [field]: value } as GraphNode;
    const follows = field === "left" ? "right" : field === "memory" ? "value" : null;
    const type = this.typeOf(field === "memory" ? { memory: node.memory } : value);
    const other = follows && node[follows];
    const isConstant = other !== undefined && typeof other !== "object";
    if (follows && type && isConstant && typeOfConstant(other) !== type)
      node[follows] = ZEROS[type];
    this.commit(withNode(this.graph.value, id, node), `${field} of ${id}`);
  }

  arrange(): void {
    const graph = this.graph.value;
    this.commit({ ...graph, layout: arranged(Object.keys(graph.nodes), this.wires.value) });
  }

  private wiresOf({ nodes }: Graph): Wire[] {
    return Object.entries(nodes).flatMap(([source, node]) =>
      (this.kindOf(node)?.outputs ?? []).flatMap((output) => {
        const target = node[output];
        const isThere = typeof target === "string" && Object.hasOwn(nodes, target);
        return isThere ? [{ source, output, target }] : [];
      }),
    );
  }

  private placed(given: Graph): Graph {
    const ids = Object.keys(given.nodes);
    const lacking = ids.filter((id) => !entryOf(given.layout, id));
    if (lacking.length === 0) return given;
    const proposed = arranged(ids, this.wiresOf(given));
    return lacking.reduce((graph, id) => {
      const corner = freeCorner(proposed[id] as Corner, Object.values(graph.layout));
      return withCorner(graph, id, corner);
    }, given);
  }
}
