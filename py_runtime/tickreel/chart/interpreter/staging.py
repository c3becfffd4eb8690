"""One tick's candidates. If the tick fails they are dropped, and nothing has to be undone."""

from collections.abc import Sequence
from math import floor

from msgspec import Struct

from tickreel.chart.faults import Faulted, FaultLatch
from tickreel.chart.model.compiled import CompiledChart, Edge, Node
from tickreel.chart.state.frame import Frame
from tickreel.chart.state.memory import RetainedState
from tickreel.sim.values.text import quote

_MICROSECONDS = 1e6
_NOISE = 1e-12  # of the sum, which thousands of additions stay within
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


class Staging(Struct, eq=False):
    """What a tick has gathered so far. `stage` and `subject` say whose code is running."""

    chart: CompiledChart
    latch: FaultLatch
    before: Frame
    dt: float
    inputs: Sequence[object] = ()
    stage: str = "intent"
    subject: str = "input"
    has_touched_world: bool = False
    intents: dict[str, object] = {}
    writes: list[tuple[Node, str, dict[str, object]]] = []
    candidates: list[Edge] = []
    winners: list[Edge] = []
    retained: list[RetainedState] = []

    def begin(self, stage: str, subject: str) -> None:
        """No further code runs once a fault is latched."""
        if self.latch.fault is not None:
            raise Faulted(self.latch.fault)
        self.stage = stage
        self.subject = subject

    @property
    def time(self) -> float:
        return later(self.before.time, self.dt)

    @property
    def culprit(self) -> str:
        return f"{_CULPRITS[self.stage]} {quote(self.subject)}"


def later(seconds: float, dt: float) -> float:
    """The sum, or the whole number of microseconds that it misses only by rounding.

    So thirty ticks of 1/30 make one second, and not a little less.
    """
    total = seconds + dt
    try:
        whole = floor(total * _MICROSECONDS + 0.5) / _MICROSECONDS
    except OverflowError:
        return total
    if whole == total:
        return total
    error = abs(whole - total)
    return whole if error < total * _NOISE and error < dt * 0.5 else total
