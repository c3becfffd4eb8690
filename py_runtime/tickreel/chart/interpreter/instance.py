"""All that changes between a host's start and its stop."""

from collections.abc import Mapping
from typing import Any

from tickreel.chart.faults import FaultLatch
from tickreel.chart.interpreter.trace import Trace
from tickreel.chart.interpreter.wiring import Wiring
from tickreel.chart.state.events import Inbox
from tickreel.chart.state.frame import first_frame, frame_as_data, frame_from_data
from tickreel.chart.state.history import HistoryRing
from tickreel.chart.state.memory import RetainedState


class ActorState:
    """A started actor's frame, inbox, history and trace. `dropped` counts the refused packets."""

    def __init__(self, wiring: Wiring, latch: FaultLatch, history: int, trace: int) -> None:
        self.wiring = wiring
        self.chart = wiring.chart
        self.latch = latch
        self.frame = first_frame(self.chart)
        self.inbox = Inbox(self.chart.events) if self.chart.events else None
        self.ring = HistoryRing(history) if history else None
        self.trace = Trace(trace) if trace else None
        self.dropped = 0
        self.retained: list[RetainedState] = []

    @property
    def is_previewing(self) -> bool:
        return self.ring is not None and self.ring.cursor is not None

    def snapshot(self) -> dict[str, Any]:
        state = {"frame": frame_as_data(self.chart, self.frame), "dropped": self.dropped}
        if self.inbox is not None:
            state["inbox"] = self.inbox.snapshot()
        if self.ring is not None:
            state["history"] = self.ring.snapshot()
        if self.trace is not None:
            state["trace"] = [row.copy() for row in self.trace.rows]
        return state

    def restore(self, state: Mapping[str, Any]) -> None:
        self.frame = frame_from_data(self.chart, state["frame"])
        self.dropped = state["dropped"]
        if self.inbox is not None:
            self.inbox.restore(state["inbox"])
        if self.ring is not None and "history" in state:
            self.ring.restore(state["history"])
        if self.trace is not None:
            self.trace.rows.extend(list(row) for row in state.get("trace", ()))
