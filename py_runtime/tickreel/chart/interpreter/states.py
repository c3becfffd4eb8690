"""The states' part of a tick: callbacks, memory and the choice of a transition."""

from collections.abc import Mapping
from sys import getrefcount
from typing import Any, NamedTuple, NoReturn

from msgspec import Struct

from tickreel.chart.interpreter.staging import Staging, later
from tickreel.chart.interpreter.wiring import Callback, StateLogic, Wiring
from tickreel.chart.model.compiled import ALWAYS, Edge, Node
from tickreel.chart.model.sealed import SCALARS, Sealed, seal_each, unseal
from tickreel.chart.model.spec import Transition
from tickreel.chart.state.frame import LayerFrame
from tickreel.chart.state.memory import NO_MEMORY, Memory, recall, remember
from tickreel.errors import BadValue
from tickreel.sim.authored.wording import suggest
from tickreel.sim.values.text import quote

_new_object = object.__new__


class Reading(Struct, eq=False):
    """All that a condition may know. Whatever it returns is a copy."""

    _layer: "LayerTick"
    _config: Sealed

    __repr__ = object.__repr__

    @property
    def config(self) -> Mapping[str, Any]:
        """That of the state, or for a condition that of its transition."""
        return self._config

    @property
    def inputs(self) -> list[Any]:
        """The raw input of this tick, and then what sources and adapters have added."""
        inputs = []
        for each in self._layer.staging.inputs:
            inputs.append(each if type(each) in SCALARS else unseal(each))
        return inputs

    @property
    def intents(self) -> Mapping[str, Any]:
        return Sealed(self._layer.staging.intents)

    @property
    def context(self) -> Mapping[str, Any]:
        """As the last commit left it."""
        return Sealed(self._layer.staging.before.context)

    @property
    def tick(self) -> int:
        return self._layer.staging.before.tick + 1

    @property
    def dt(self) -> float:
        """This tick's seconds on the actor's clock."""
        return self._layer.staging.dt

    @property
    def time(self) -> float:
        """The actor's clock at the end of this tick."""
        return self._layer.staging.time

    @property
    def seconds(self) -> float:
        """How long the leaf has been active at the end of this tick."""
        return self._layer.seconds

    @property
    def progress(self) -> float:
        return self._layer.progress


class Now(Reading):
    """One callback's tick. Writing through it after that callback has returned is a fault."""

    _node: Node
    _phase: str

    @property
    def state(self) -> str:
        return self._node.name

    @property
    def transitions(self) -> list[str]:
        """The names of all that this state can request."""
        return list(self._node.edges)

    def request(self, transition: str | Transition) -> None:
        """Asks for a transition of this leaf. Windows, conditions and priority then decide."""
        edges = self._node.edges
        name = transition if isinstance(transition, str) else _name_of(transition)
        if self._layer.open is not self or self._phase != "update":
            self._fail("requested a transition outside its update")
        if name not in edges:
            remedy = suggest(str(name), edges, "it has none")
            self._fail(f"requested {quote(str(name))}, which is not its transition; {remedy}")
        self._layer.requested.add(name)

    def set_progress(self, progress: float) -> None:
        """From 0 to 1, and never less than before. Reaching 1 does nothing by itself."""
        layer = self._layer
        if layer.open is not self or self._node.children or self._phase == "exit":
            self._fail("set progress, which only a leaf's enter or update may do")
        if not isinstance(progress, int | float) or not 0 <= progress <= 1:
            self._fail("set a progress that is no number from 0 to 1")
        if progress < layer.progress:
            self._fail(f"let its progress fall from {layer.progress:g} to {progress:g}")
        layer.progress = float(progress)

    def write(self, section: str, /, **fields: object) -> None:
        """Tells the operators something, through a section that this state declares."""
        staging = self._layer.staging
        if self._layer.open is not self:
            self._fail(f"wrote {quote(str(section))} after its callback had returned")
        if section not in self._node.writes:
            self._fail(f"wrote {quote(str(section))}, which is not among its writes")
        known = staging.chart.sections[section]
        for name in fields:
            if name not in known:
                self._fail(f"wrote the unknown field {quote(name)}; {suggest(name, known)}")
        try:
            staging.writes.append((self._node, section, seal_each(fields)))
        except BadValue as error:
            self._fail(f"wrote a field that cannot be stored, at {error.path}")

    def _fail(self, problem: str) -> NoReturn:
        self._layer.staging.latch.fail(self._phase, f"The state {quote(self.state)}", problem)


class GraphView(NamedTuple):
    """The graph as this tick leaves it: each layer's leaf, and the memory of entered states."""

    states: Mapping[str, str]
    memory: Mapping[str, Mapping[str, Any]]


def _name_of(transition: Transition) -> str:
    """Anything else is left for the request to refuse."""
    return transition.name if isinstance(transition, Transition) else transition


def run_layer(staging: Staging, wiring: Wiring, before: LayerFrame) -> LayerFrame:
    """Enters parent to child, updates root to leaf, and with a winner exits leaf to parent."""
    leaf, memory = before.leaf, [*before.memory]
    layer = LayerTick(staging, wiring, before, later(before.seconds, staging.dt), before.progress)
    path, entered = wiring.paths[leaf], len(memory)
    if entered < len(leaf.path):
        memory += (NO_MEMORY,) * (len(leaf.path) - entered)
        for logic in path:
            if logic.depth >= entered:
                memory[logic.depth] = layer.call(logic, "enter", logic.enter, None)
    for logic in path:
        memory[logic.depth] = layer.call(logic, "update", logic.update, memory[logic.depth])
    winner = layer.arbitrate(leaf) if layer.requested else None
    if winner is None:
        return LayerFrame(
            leaf, before.activation, layer.seconds, layer.progress, before.via, tuple(memory)
        )
    for logic in wiring.exits[winner]:
        layer.call(logic, "exit", logic.exit, memory[logic.depth])
    kept = tuple(memory[: winner.kept])
    return LayerFrame(winner.target, before.activation + 1, 0.0, 0.0, winner, kept)


class LayerTick(Struct, eq=False):
    """One layer's part of a tick. `open` is the one `Now` that may write."""

    staging: Staging
    wiring: Wiring
    before: LayerFrame
    seconds: float
    progress: float
    requested: set[str] = set()
    open: Now | None = None

    def call(
        self, logic: StateLogic, phase: str, callback: Callback | None, memory: Memory | None
    ) -> Memory:
        """Gives the memory that a callback leaves. A state that is entering has None so far.

        Each callback gets an object of its own, so nothing that it keeps is committed memory.
        """
        staging, node = self.staging, logic.node
        if staging.latch.fault is not None:
            staging.latch.check()
        staging.stage, staging.subject = phase, node.name  # as `begin` does, without its call
        if memory is None:
            state = logic.kind()
        else:
            state = _new_object(logic.kind)
            if memory:
                state.__dict__.update(memory if type(memory) is dict else recall(memory))
        if callback is not None:
            self.open = now = Now(self, node.config, node, phase)
            try:
                returned = callback(state, now)
            finally:
                self.open = None
            if type(returned) is str:
                problem = f"returned {quote(returned)}; ask for a transition with now.request"
                staging.latch.fail(phase, staging.culprit, problem)
        attributes = state.__dict__
        left = remember(attributes) if attributes else {}
        # Only this frame holds the copy. If the same goes for the object, and only that holds its
        # attributes, nothing can change them later, and they need no checks.
        alone = getrefcount(left) if type(left) is dict else 0
        if getrefcount(state) != alone or getrefcount(attributes) != alone + 1:
            staging.retained.append((state, left, node.name))
        return left

    def arbitrate(self, leaf: Node) -> Edge | None:
        winner = None
        for name, edge in leaf.edges.items():
            if name in self.requested and self._is_eligible(edge):
                self.staging.candidates.append(edge)
                if winner is None or edge.priority > winner.priority:
                    winner = edge
        if winner is not None:
            self.staging.winners.append(winner)
        return winner

    def _is_eligible(self, edge: Edge) -> bool:
        """A window counts if the tick has swept any part of it."""
        if edge.seconds is not ALWAYS:
            start, end = edge.seconds
            if not (self.before.seconds < end and self.seconds >= start):
                return False
        if edge.progress is not ALWAYS:
            start, end = edge.progress
            if not (self.before.progress < end and self.progress >= start):
                return False
        for name in edge.when:
            self.staging.begin("condition", name)
            if not self.wiring.conditions[name](Reading(self, edge.config)):
                return False
        return True
