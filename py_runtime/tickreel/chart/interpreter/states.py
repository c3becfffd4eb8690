"""The states' part of a tick: callbacks, memory and the choice of a transition."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from tickreel.chart.faults import FaultLatch
from tickreel.chart.interpreter.clock import later
from tickreel.chart.interpreter.now import Now, Reading
from tickreel.chart.interpreter.staging import Staging
from tickreel.chart.interpreter.wiring import Callback
from tickreel.chart.model.compiled import Edge, Node
from tickreel.chart.state.frame import NO_MEMORY, LayerFrame
from tickreel.errors import BadValue
from tickreel.sim.authored.wording import quote
from tickreel.sim.values import decode
from tickreel.sim.values.plain import encode_plain


class GraphView(NamedTuple):
    """The graph as this tick leaves it: each layer's leaf, and the memory of entered states."""

    states: Mapping[str, str]
    memory: Mapping[str, Mapping[str, Any]]


class LayerTick:
    """`open` is the one `Now` that may write."""

    __slots__ = ("_before", "open", "progress", "requested", "seconds", "staging")

    def __init__(self, staging: Staging, before: LayerFrame) -> None:
        self.staging = staging
        self.seconds = later(before.seconds, staging.dt)
        self.progress = before.progress
        self.requested: set[str] = set()
        self.open: Now | None = None
        self._before = before

    def run(self) -> LayerFrame:
        """Enters parent to child, updates root to leaf, and with a winner exits leaf to parent."""
        leaf, activation, _, _, via, entered = self._before
        path, logic, memory = leaf.path, self.staging.wiring.logic, list(entered)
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
        logic = self.staging.wiring.logic[node.name]
        self.staging.begin("enter", node.name)
        return self._run_callback(logic.kind(), node, "enter", logic.enter)

    def _call(self, node: Node, phase: str, callback: Callback, memory: bytes) -> bytes:
        """Each callback gets an object of its own, so nothing that it keeps is committed memory."""
        self.staging.begin(phase, node.name)
        state = object.__new__(self.staging.wiring.logic[node.name].kind)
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
            if not self.staging.wiring.conditions[name](Reading(self, edge.config)):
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
