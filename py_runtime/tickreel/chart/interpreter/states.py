"""The states' part of a tick: callbacks, memory and the choice of a transition."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, NoReturn

from tickreel.chart.faults import FaultLatch
from tickreel.chart.interpreter.staging import Staging, later
from tickreel.chart.interpreter.wiring import Callback, Wiring
from tickreel.chart.model.compiled import Edge, Node
from tickreel.chart.model.sealed import Sealed, seal_each, unseal
from tickreel.chart.model.spec import Transition
from tickreel.chart.state.frame import NO_MEMORY, LayerFrame
from tickreel.errors import BadValue
from tickreel.sim.authored.wording import suggest
from tickreel.sim.values import decode
from tickreel.sim.values.plain import encode_plain
from tickreel.sim.values.text import quote


class Reading:
    """All that a condition may know. Whatever it returns is a copy."""

    __slots__ = ("_config", "_layer")

    def __init__(self, layer: "LayerTick", config: Sealed) -> None:
        self._layer = layer
        self._config = config

    @property
    def config(self) -> Mapping[str, Any]:
        """That of the state, or for a condition that of its transition."""
        return self._config

    @property
    def inputs(self) -> list[Any]:
        """The raw input of this tick, and then what sources and adapters have added."""
        return [unseal(each) for each in self._layer.staging.inputs]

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

    __slots__ = ("_node", "_phase")

    def __init__(self, layer: "LayerTick", node: Node, phase: str) -> None:
        self._layer = layer
        self._config = node.config
        self._node = node
        self._phase = phase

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
        name = transition.name if isinstance(transition, Transition) else transition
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


class LayerTick:
    """One layer's part of a tick. `open` is the one `Now` that may write."""

    __slots__ = ("_before", "_wiring", "open", "progress", "requested", "seconds", "staging")

    def __init__(self, staging: Staging, wiring: Wiring, before: LayerFrame) -> None:
        self._wiring = wiring
        self.staging = staging
        self.seconds = later(before.seconds, staging.dt)
        self.progress = before.progress
        self.requested: set[str] = set()
        self.open: Now | None = None
        self._before = before

    def run(self) -> LayerFrame:
        """Enters parent to child, updates root to leaf, and with a winner exits leaf to parent."""
        leaf, activation, _, _, via, entered = self._before
        path, logic, memory = leaf.path, self._wiring.logic, list(entered)
        for node in path[len(memory) :]:
            memory.append(NO_MEMORY if node.passive else self._enter(node))
        for depth, node in enumerate(path):
            if not node.passive:
                memory[depth] = self._call(node, "update", logic[node.name].update, memory[depth])
        winner = self._arbitrate(leaf) if self.requested else None
        if winner is None:
            return LayerFrame(leaf, activation, self.seconds, self.progress, via, tuple(memory))
        while len(memory) > winner.kept:
            node, last = path[len(memory) - 1], memory.pop()
            if not node.passive and (exit := logic[node.name].exit):
                self._call(node, "exit", exit, last)
        return LayerFrame(winner.target, activation + 1, 0.0, 0.0, winner, tuple(memory))

    def _enter(self, node: Node) -> bytes:
        logic = self._wiring.logic[node.name]
        self.staging.begin("enter", node.name)
        return self._run_callback(logic.kind(), node, "enter", logic.enter)

    def _call(self, node: Node, phase: str, callback: Callback, memory: bytes) -> bytes:
        """Each callback gets an object of its own, so nothing that it keeps is committed memory."""
        self.staging.begin(phase, node.name)
        state = object.__new__(self._wiring.logic[node.name].kind)
        if memory != NO_MEMORY:
            state.__dict__.update(decode(memory))
        return self._run_callback(state, node, phase, callback)

    def _run_callback(
        self, state: object, node: Node, phase: str, callback: Callback | None
    ) -> bytes:
        if callback is not None:
            self.open = now = Now(self, node, phase)
            try:
                returned = callback(state, now)
            finally:
                self.open = None
            if type(returned) is str:
                problem = f"returned {quote(returned)}; ask for a transition with now.request"
                self.staging.latch.fail(phase, self.staging.culprit, problem)
        memory = encode_plain(state.__dict__, "self") if state.__dict__ else NO_MEMORY
        self.staging.lent.append((state, memory, node))
        return memory

    def _arbitrate(self, leaf: Node) -> Edge | None:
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
        start, end = edge.seconds
        if not (self._before.seconds < end and self.seconds >= start):
            return False
        start, end = edge.progress
        if not (self._before.progress < end and self.progress >= start):
            return False
        for name in edge.when:
            self.staging.begin("condition", name)
            if not self._wiring.conditions[name](Reading(self, edge.config)):
                return False
        return True


def check_memory(lent: Iterable[tuple[object, bytes, Node]], latch: FaultLatch) -> None:
    for state, memory, node in lent:
        try:
            is_unchanged = (encode_plain(state.__dict__) if state.__dict__ else NO_MEMORY) == memory
        except BadValue:
            is_unchanged = False
        if not is_unchanged:
            problem = "had its memory changed after its callback had returned"
            latch.fail("memory", f"The state {quote(node.name)}", problem)
