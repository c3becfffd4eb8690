"""One tick's candidates. If the tick fails they are dropped, and nothing has to be undone."""

from collections.abc import Sequence

from tickreel.chart.faults import FaultLatch
from tickreel.chart.interpreter.clock import later
from tickreel.chart.model.compiled import CompiledChart, Edge, Node
from tickreel.chart.state.frame import Frame
from tickreel.sim.values.text import quote

_CULPRITS = {
    "source": "A source of",
    "adapter": "The adapter of",
    "intent": "The intent",
    "enter": "The state",
    "update": "The state",
    "exit": "The state",
    "condition": "The condition",
    "capture": "The capture of",
    "operator": "The operator",
    "actor": "The actor binding of",
    "derived": "The derived slot",
    "history": "The history of",
}


class Staging:
    """What a tick has gathered so far. `stage` and `subject` say whose code is running."""

    __slots__ = (
        "before",
        "candidates",
        "chart",
        "dt",
        "has_touched_world",
        "inputs",
        "intents",
        "latch",
        "lent",
        "stage",
        "subject",
        "winners",
        "writes",
    )

    def __init__(self, chart: CompiledChart, latch: FaultLatch, before: Frame, dt: float) -> None:
        self.chart = chart
        self.latch = latch
        self.before = before
        self.dt = dt
        self.stage = "intent"
        self.subject = "input"
        self.has_touched_world = False
        self.inputs: Sequence[object] = ()
        self.intents: dict[str, object] = {}
        self.writes: list[tuple[Node, str, dict[str, object]]] = []
        self.candidates: list[Edge] = []
        self.winners: list[Edge] = []
        # Each object whose attributes a callback had as memory, and the bytes that it left.
        self.lent: list[tuple[object, bytes, Node]] = []

    def begin(self, stage: str, subject: str) -> None:
        """No further code runs once a fault is latched."""
        self.latch.check()
        self.stage = stage
        self.subject = subject

    @property
    def time(self) -> float:
        return later(self.before.time, self.dt)

    @property
    def culprit(self) -> str:
        return f"{_CULPRITS[self.stage]} {quote(self.subject)}"
