"""What a graph must satisfy beyond its shape: names, connections and types."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Any

from tickreel.script.graph.format import (
    EVENT_VALUES,
    LIT,
    AddToMemory,
    Change,
    Condition,
    Event,
    GraphFile,
    MemoryRead,
    Node,
    SetFinish,
    SetMemory,
    ToggleMemory,
    Type,
    Value,
    kind_of,
    outputs_of,
    type_of,
)
from tickreel.sim.authored import Invalid, convert, within
from tickreel.sim.authored.wording import suggest
from tickreel.sim.values.paths import json_path
from tickreel.sim.values.text import quote

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,39}")
_WORDS: dict[Type, str] = {"number": "a number", "boolean": "a boolean", "text": "text"}


def read_graph(data: Any) -> GraphFile:
    """Raises Invalid. Where a node is at fault, the path starts with `nodes.ID`."""
    graph = convert(data, GraphFile)
    _check_memories(graph)
    _check_events(graph)
    _check_connections(graph)
    reached = {event: graph.order_from(start) for event, start in graph.events.items()}
    for id, node in graph.nodes.items():
        with within(path_of(id)):
            _NodeChecker(graph, [event for event in reached if id in reached[event]]).check(node)
    return graph


def path_of(node: str) -> str:
    return json_path("nodes", node)


def idle_nodes(graph: GraphFile) -> list[str]:
    """Those to which no event leads. They are allowed, and never run. The graph may be unsound."""
    events = [id for id, node in graph.nodes.items() if isinstance(node, Event)]
    reached = {id for event in events for id in graph.order_from(event)}
    return [id for id in graph.nodes if id not in reached]


def _check_name(name: str, path: str) -> None:
    if not _NAME.fullmatch(name):
        remedy = "use up to 40 letters, digits, - and _ without accents, and a letter first"
        raise Invalid(path, f"{quote(name)} cannot be a name; {remedy}")


def _check_memories(graph: GraphFile) -> None:
    for name, memory in graph.memories.items():
        path = json_path("memories", name)
        _check_name(name, path)
        if name == LIT:
            raise Invalid(path, f"every graph has {quote(LIT)} for its finish; choose another name")
        if type_of(memory.start) != memory.type:
            raise Invalid(f"{path}.default", f"must be {_WORDS[memory.type]}")


def _check_events(graph: GraphFile) -> None:
    if not graph.events:
        raise Invalid("nodes", "nothing starts this graph; add a touch, spawn or area event")
    seen = set()
    for id, node in graph.nodes.items():
        _check_name(id, path_of(id))
        if isinstance(node, Event) and kind_of(node) in seen:
            problem = f"the graph has a {kind_of(node)} event already; go on from that one"
            raise Invalid(path_of(id), problem)
        seen.add(kind_of(node))


def _check_connections(graph: GraphFile) -> None:
    for id, node in graph.nodes.items():
        for output, target in outputs_of(node).items():
            path = f"{path_of(id)}.{output}"
            if target not in graph.nodes:
                advice = suggest(target, graph.nodes)
                raise Invalid(path, f"there is no node {quote(target)}; {advice}")
            if isinstance(graph.nodes[target], Event):
                raise Invalid(path, f"{quote(target)} is an event, and nothing leads into one")
    targets = {id: outputs_of(node).values() for id, node in graph.nodes.items()}
    try:
        TopologicalSorter(targets).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        problem = f"{' → '.join(circle)} goes in a circle; remove one of these connections"
        raise Invalid(path_of(circle[-2]), problem) from None


class _NodeChecker:
    """The type checker of one node, which the given events can reach."""

    def __init__(self, graph: GraphFile, events: list[str]) -> None:
        self._memories = graph.all_memories
        self._events = events

    def check(self, node: Node) -> None:
        if isinstance(node, Condition):
            self._check_condition(node)
        elif isinstance(node, SetFinish):
            self._require(node.value, "boolean", "value")
        elif isinstance(node, Change):
            self._check_change(node)

    def _check_change(self, node: Change) -> None:
        held = self._memory(node.memory, "memory")
        needed: Type = "number" if isinstance(node, AddToMemory) else "boolean"
        if not isinstance(node, SetMemory) and held != needed:
            problem = f"{quote(node.memory)} holds {_WORDS[held]}"
            raise Invalid("memory", f"{problem}, and {kind_of(node)} needs {_WORDS[needed]}")
        if not isinstance(node, ToggleMemory):
            self._require(node.value, held, "value")

    def _check_condition(self, node: Condition) -> None:
        compared = self._type(node.left, "left")
        self._require(node.right, compared, "right")
        if node.comparison not in ("eq", "ne") and compared != "number":
            raise Invalid("is", f"only numbers have an order, and this compares {_WORDS[compared]}")

    def _require(self, value: Value, needed: Type, path: str) -> None:
        if (given := self._type(value, path)) != needed:
            raise Invalid(path, f"must be {_WORDS[needed]}, not {_WORDS[given]}")

    def _type(self, value: Value, path: str) -> Type:
        if not isinstance(value, MemoryRead):
            return type_of(value)
        if value.memory is not None and value.event is None:
            return self._memory(value.memory, path)
        if value.event is not None and value.memory is None:
            return self._event_value(value.event, path)
        raise Invalid(path, 'needs either "memory" or "event"')

    def _memory(self, name: str, path: str) -> Type:
        if name not in self._memories:
            advice = suggest(name, self._memories)
            raise Invalid(path, f"there is no memory {quote(name)}; {advice}")
        return self._memories[name].type

    def _event_value(self, name: str, path: str) -> Type:
        known = {key: type for values in EVENT_VALUES.values() for key, type in values.items()}
        if name not in known:
            raise Invalid(path, f"no event has the value {quote(name)}; {suggest(name, known)}")
        for event in self._events:
            if name not in EVENT_VALUES[event]:
                problem = f"the {event} event can reach this node, and has no {quote(name)}"
                raise Invalid(path, f"{problem}; give that event nodes of its own")
        return known[name]
