"""A declaration, checked and indexed. Nothing here changes after it is made."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from tickreel.chart.model.sealed import Sealed, seal, seal_each
from tickreel.chart.model.spec import (
    INPUT,
    MAX_DEPTH,
    MAX_STATES,
    ChartFile,
    Event,
    Layer,
    State,
    Transition,
    Window,
)
from tickreel.sim.authored import Invalid
from tickreel.sim.authored.wording import suggest
from tickreel.sim.values.text import quote

ONLY_LAYER = "main"
ALWAYS = (0.0, math.inf)


@dataclass(eq=False, repr=False, slots=True)
class Node:
    """A state. `path` runs from the top of its layer down to it; a higher `rank` overrides."""

    name: str
    rank: tuple[int, int]
    passive: bool
    writes: frozenset[str]
    config: Sealed
    path: "tuple[Node, ...]" = ()
    children: "list[Node]" = field(default_factory=list)
    initial: "Node | None" = None
    edges: "dict[str, Edge]" = field(default_factory=dict)


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class Edge:
    """A transition. The first `kept` states of the path neither exit nor enter."""

    name: str
    source: Node
    target: Node
    priority: int
    when: tuple[str, ...]
    seconds: tuple[float, float]
    progress: tuple[float, float]
    config: Sealed
    kept: int


@dataclass(frozen=True, eq=False, repr=False, slots=True)
class CompiledLayer:
    """A layer, with its top states and the one in which it starts."""

    name: str
    nodes: list[Node]  # parents before their children, in declared order
    roots: list[Node]
    initial: Node

    def first_leaf(self) -> Node:
        node = self.initial
        while node.initial is not None:
            node = node.initial
        return node


class CompiledChart:
    """A checked chart, with its states and transitions linked to each other."""

    def __init__(self, file: ChartFile, fingerprint: str) -> None:
        self.name = file.name
        self.fingerprint = fingerprint
        self.domain = file.domain
        self.sections = {
            name: seal_each(each.fields) for name, each in sorted(file.sections.items())
        }
        self.discrete = frozenset(name for name, each in file.sections.items() if each.discrete)
        self.slots = dict(sorted(file.context.items()))
        self.defaults = {name: seal(slot.default, name) for name, slot in self.slots.items()}
        self.intents = tuple(file.intents)
        self.events = tuple(file.events)
        self.nodes: dict[str, Node] = {}
        self.warnings: list[str] = []
        self._unlinked: list[tuple[Node, State, str]] = []
        self.layers = self._layers(file)
        while self._unlinked:
            self._link(*self._unlinked.pop(0))
        self._check_events()
        self._warn_of_unreachable_states()
        self.conditions = sorted(
            {name for node in self.nodes.values() for e in node.edges.values() for name in e.when}
        )
        self.written = sorted({name for node in self.nodes.values() for name in node.writes})

    def _layers(self, file: ChartFile) -> list[CompiledLayer]:
        if bool(file.states) == bool(file.layers):
            raise Invalid("", 'a chart has either "states" or "layers"; give one of them')
        if file.layers and file.initial is not None:
            raise Invalid("initial", "each layer has an initial state of its own; name it there")
        _require_unique([layer.name for layer in file.layers], "layers", "layer")
        layers = []
        for index, layer in enumerate(layers_of(file)):
            where = f"layers[{index}]." if file.layers else ""
            roots = self._add_states(layer.states, (), index, where)
            nodes = [node for node in self.nodes.values() if node.rank[0] == index]
            initial = _initial(roots, layer.initial, where)
            layers.append(CompiledLayer(layer.name, nodes, roots, initial))
        return layers

    def _add_states(
        self, states: Sequence[State], above: tuple[Node, ...], layer: int, where: str
    ) -> list[Node]:
        return [
            self._add_state(state, above, layer, f"{where}states[{index}].")
            for index, state in enumerate(states)
        ]

    def _add_state(self, state: State, above: tuple[Node, ...], layer: int, where: str) -> Node:
        if state.name in self.nodes:
            problem = f"another state is called {quote(state.name)}; names are unique in a chart"
            raise Invalid(f"{where}name", problem)
        if len(self.nodes) == MAX_STATES or len(above) == MAX_DEPTH:
            limits = f"a chart has at most {MAX_STATES:,} states, {MAX_DEPTH} levels deep"
            raise Invalid(where[:-1], limits)
        config = Sealed(seal_each(state.config))
        node = Node(state.name, (layer, len(above)), state.passive, frozenset(state.writes), config)
        node.path = (*above, node)
        self.nodes[state.name] = node
        self._check_state(node, state, where)
        self._unlinked.append((node, state, where))
        node.children = self._add_states(state.states, node.path, layer, where)
        if node.children or state.initial is not None:
            node.initial = _initial(node.children, state.initial, where)
        return node

    def _check_state(self, node: Node, state: State, where: str) -> None:
        if state.states and state.transitions:
            problem = "only a leaf has transitions; declare them on the states inside it"
            raise Invalid(f"{where}transitions", problem)
        if state.passive and (state.transitions or state.writes):
            problem = "a passive state has no logic, so it can neither request nor write"
            raise Invalid(f"{where}passive", problem)
        for index, section in enumerate(state.writes):
            _require_known(section, self.sections, f"{where}writes[{index}]", "section")
            self.warnings += [
                f"{quote(node.name)} and its parent {quote(parent.name)} both write "
                f"{quote(section)}, so the child overrides the parent."
                for parent in node.path[:-1]
                if section in parent.writes
            ]

    def _link(self, node: Node, state: State, where: str) -> None:
        _require_unique([each.name for each in state.transitions], f"{where}transitions", "one")
        by_priority: dict[int, str] = {}
        for index, transition in enumerate(state.transitions):
            at = f"{where}transitions[{index}]."
            rival = by_priority.setdefault(transition.priority, transition.name)
            if rival != transition.name:
                problem = (
                    f"{quote(rival)} has priority {transition.priority} too; give each its own"
                )
                raise Invalid(f"{at}priority", problem)
            node.edges[transition.name] = self._edge(node, transition, at)

    def _edge(self, source: Node, transition: Transition, at: str) -> Edge:
        _require_known(transition.to, self.nodes, f"{at}to", "state")
        target = self.nodes[transition.to]
        if target.rank[0] != source.rank[0]:
            raise Invalid(f"{at}to", f"{quote(target.name)} is in another layer")
        if target.children:
            raise Invalid(f"{at}to", f"{quote(target.name)} is no leaf; name a state inside it")
        shared = zip(source.path[:-1], target.path[:-1], strict=False)
        return Edge(
            transition.name,
            source,
            target,
            transition.priority,
            tuple(transition.when),
            _window(transition.seconds, math.inf, f"{at}seconds"),
            _window(transition.progress, 1, f"{at}progress"),
            Sealed(seal_each(transition.config)),
            kept=sum(ours is theirs for ours, theirs in shared),
        )

    def _check_events(self) -> None:
        if INPUT in self.intents:
            raise Invalid("intents", f"every chart has the intent {quote(INPUT)}; leave it out")
        _require_unique(self.intents, "intents", "intent")
        lanes: dict[str, Event] = {}
        pairs, intents = set(), dict.fromkeys([INPUT, *self.intents])
        for index, event in enumerate(self.events):
            at = f"events[{index}]"
            _require_known(event.intent, intents, f"{at}.intent", "intent")
            if (event.name, event.intent) in pairs:
                raise Invalid(at, "this event goes to this intent already")
            pairs.add((event.name, event.intent))
            if _lane_of(lanes.setdefault(event.name, event)) != _lane_of(event):
                problem = (
                    "events of one name share capacity, reliable and broadcast; make them equal"
                )
                raise Invalid(at, problem)

    def _warn_of_unreachable_states(self) -> None:
        waiting = [layer.first_leaf() for layer in self.layers]
        reached = set(waiting)
        while waiting:
            targets = {edge.target for edge in waiting.pop().edges.values()} - reached
            reached |= targets
            waiting += targets
        self.warnings += [
            f"No transition leads to {quote(name)}."
            for name, node in self.nodes.items()
            if not node.children and node not in reached
        ]


def layers_of(file: ChartFile) -> list[Layer]:
    return file.layers or [Layer(ONLY_LAYER, file.states, file.initial)]


def _lane_of(event: Event) -> tuple[int, bool, bool]:
    return event.capacity, event.reliable, event.broadcast


def _initial(nodes: list[Node], name: str | None, where: str) -> Node:
    if name is None:
        return nodes[0]
    by_name = {node.name: node for node in nodes}
    _require_known(name, by_name, f"{where}initial", "state directly inside called")
    return by_name[name]


def _window(window: Window | None, most: float, where: str) -> tuple[float, float]:
    if window is None:
        return ALWAYS
    start, end = window
    if not 0 <= start <= most or (end is not None and not start < end <= most):
        bounds = "from 0 on" if most == math.inf else f"from 0 to {most}"
        raise Invalid(where, f"a window lies {bounds}, and ends after its start or has no end")
    return start, math.inf if end is None else end


def _require_known(name: str, known: Collection[str], where: str, noun: str) -> None:
    if name not in known:
        raise Invalid(where, f"there is no {noun} {quote(name)}; {suggest(name, known)}")


def _require_unique(names: Sequence[str], where: str, noun: str) -> None:
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            raise Invalid(f"{where}[{index}]", f"another {noun} is called {quote(name)} too")
        seen.add(name)
