"""The ring of earlier frames."""

from collections import deque
from collections.abc import Mapping
from typing import Any, NamedTuple

from tickreel.chart.model.compiled import CompiledChart
from tickreel.chart.state.frame import Frame, frame_as_data
from tickreel.sim.values.plain import encode_plain


class HistoryEntry(NamedTuple):
    """An earlier frame, as bytes, so that a snapshot of a long history is cheap."""

    tick: int
    revision: int
    epoch: int
    origin: int | None
    data: bytes


class HistoryRing:
    """A host's latest frames. In a preview, `cursor` is the depth that is shown."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.entries: deque[HistoryEntry] = deque(maxlen=capacity)  # the newest first
        self.cursor: int | None = None
        self.is_projected = False  # whether the world has been given an earlier frame

    def end_preview(self) -> None:
        self.cursor, self.is_projected = None, False

    def snapshot(self) -> dict[str, Any]:
        entries = [list(entry) for entry in self.entries]
        return {"cursor": self.cursor, "projected": self.is_projected, "entries": entries}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.entries.extend(HistoryEntry(*entry) for entry in state["entries"])
        self.cursor, self.is_projected = state["cursor"], state["projected"]


def entry_of(chart: CompiledChart, frame: Frame) -> HistoryEntry:
    data = encode_plain(frame_as_data(chart, frame, "rewind"))
    return HistoryEntry(frame.tick, frame.revision, frame.epoch, frame.origin, data)
