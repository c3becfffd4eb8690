"""From a checked graph to a script. Stored packages hold the result, so it never changes.

A hook loads the memories into locals, runs its nodes, and stores the state once. Nodes that follow
each other form a stretch. A local says which stretch is next, so a shared node is written once and
no graph nests deeply.
"""

from collections import Counter
from typing import Any, NamedTuple

from tickreel.script.graph.checks import path_of
from tickreel.script.graph.format import (
    HOOKS,
    LIT,
    Action,
    Activate,
    AddToMemory,
    Change,
    Condition,
    Deactivate,
    GraphFile,
    MemoryRead,
    Node,
    SetFinish,
    SetMemory,
    ToggleFinish,
    ToggleMemory,
    Value,
    outputs_of,
)
from tickreel.script.limits import FORMAT

_NEXT = "@"  # no memory can have this name

Instruction = dict[str, Any]


class Translation(NamedTuple):
    """A graph as a script. `origins` has the node behind each path in the source."""

    source: dict[str, Any]
    origins: dict[str, str]

    def path_in_graph(self, path: str) -> str:
        starts = [start for start in self.origins if f"{path}.".startswith(f"{start}.")]
        return path_of(self.origins[max(starts, key=len)]) if starts else "nodes"


def translate(graph: GraphFile) -> Translation:
    hooks, origins, events = {}, dict[str, str](), graph.events
    for event, hook in HOOKS.items():
        if event in events:
            hooks[hook] = _HookTranslator(graph, events[event], f"hooks.{hook}", origins).body()
    return Translation({"format": FORMAT, "hooks": hooks}, origins)


class _HookTranslator:
    """The translator of the nodes that one event reaches."""

    def __init__(self, graph: GraphFile, event: str, path: str, origins: dict[str, str]) -> None:
        self._graph = graph
        self._order = graph.order_from(event)
        self._path = path
        self._origins = origins
        self._numbers = {id: number for number, id in enumerate(self._starts(), start=1)}

    def body(self) -> list[Instruction]:
        event, memories = self._order[0], sorted(self._graph.all_memories)
        body = [_let(name, {"get": ["state", name]}) for name in memories]
        if self._numbers:
            body.append(_let(_NEXT, 0))
        self._add_stretch(event, body, self._path)
        for id, number in self._numbers.items():
            path, stretch = f"{self._path}[{len(body)}]", list[Instruction]()
            self._origins[path] = id
            self._add_stretch(id, stretch, f"{path}.then")
            body.append({"if": _op("eq", {"var": _NEXT}, number), "then": stretch})
        ending = len(body)
        body.append({"setState": {"object": {name: {"var": name} for name in memories}}})
        if any(_changes_finish(self._graph.nodes[id]) for id in self._order):
            body.append({"if": {"var": LIT}, "then": _show("active"), "else": _show("inactive")})
        # What no node wrote belongs to the event, or if it comes at the end to the last node.
        self._origins[self._path] = event
        for index in range(len(body)):
            owner = event if index < ending else self._order[-1]
            self._origins.setdefault(f"{self._path}[{index}]", owner)
        return body

    def _starts(self) -> list[str]:
        """The nodes that a condition leads to, or more than one node."""
        ways_in: Counter[str] = Counter()
        for id in self._order:
            node = self._graph.nodes[id]
            for target in outputs_of(node).values():
                ways_in[target] += 2 if isinstance(node, Condition) else 1
        return [id for id in self._order if ways_in[id] > 1]

    def _add_stretch(self, first: str, block: list[Instruction], path: str) -> None:
        id: str | None = first
        while id is not None:
            node = self._graph.nodes[id]
            following = outputs_of(node).get("next")
            for instruction in [*self._effect(node), *self._jump(following)]:
                self._origins[f"{path}[{len(block)}]"] = id
                block.append(instruction)
            id = None if following in self._numbers else following

    def _jump(self, target: str | None) -> list[Instruction]:
        return [_let(_NEXT, self._numbers[target])] if target in self._numbers else []

    def _effect(self, node: Node) -> list[Instruction]:
        if isinstance(node, Condition):
            test = _op(node.comparison, _value(node.left), _value(node.right))
            return [{"if": test, "then": self._jump(node.then), "else": self._jump(node.otherwise)}]
        if isinstance(node, Change | Action):
            return [_assignment(node)]
        return []


def _assignment(node: Change | Action) -> Instruction:
    match node:
        case SetMemory():
            return _let(node.memory, _value(node.value))
        case AddToMemory():
            return _let(node.memory, _op("add", {"var": node.memory}, _value(node.value)))
        case ToggleMemory():
            return _let(node.memory, _op("not", {"var": node.memory}))
        case Activate() | Deactivate():
            return _let(LIT, isinstance(node, Activate))
        case ToggleFinish():
            return _let(LIT, _op("not", {"var": LIT}))
        case SetFinish():
            return _let(LIT, _value(node.value))


def _changes_finish(node: Node) -> bool:
    return isinstance(node, Action) or (isinstance(node, Change) and node.memory == LIT)


def _value(value: Value) -> Any:
    if not isinstance(value, MemoryRead):
        return value
    return {"get": ["event", value.event]} if value.memory is None else {"var": value.memory}


def _let(name: str, value: Any) -> Instruction:
    return {"let": name, "value": value}


def _op(name: str, *arguments: Any) -> dict[str, Any]:
    return {"op": name, "args": list(arguments)}


def _show(variant: str) -> list[Instruction]:
    return [{"write": "MaterialSelection", "value": {"object": {"variant": variant}}}]
