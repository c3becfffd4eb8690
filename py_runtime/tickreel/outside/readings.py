"""What an app reads from outside during a tick: noted while recording, and given back in replay.

Each source has its own series. A replay that reads a source more or less often than the recording
did still gets sensible values, and the other sources are not shifted, so changed code can run.
"""

import abc
from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

_Value = TypeVar("_Value")

Input = dict[str, Any]
"""What a person did. Its first key is its source, as in `{"line": "go north"}`."""
Series = dict[str, list[int] | dict[int, Any]]
"""For a clock, how far it had moved at each reading. For a state, the readings that changed it."""

# An app that polls in a loop without a frame would otherwise have a tick of any size.
MOST_READINGS = 50_000
# On an input that did not come with its tick's first reading of that source.
READING = "reading"
# A first tick's reading of what the app may have asked earlier. Its replay has that from the start.
BEFORE_CAPTURE = "before capture"


class Readings(abc.ABC):
    """The one way from outside into an app. Only a recording calls `take` and `look`.

    All values are plain data. `on_full` ends the tick.
    """

    def __init__(self) -> None:
        self.on_full: Callable[[], None] = lambda: None
        self._counts: dict[str, int] = {}
        self._latest: dict[str, Any] = {}

    @abc.abstractmethod
    def inputs(self, source: str, take: Callable[[], list[Input]]) -> list[Input]:
        """Those that have come since the last reading, such as events."""

    @abc.abstractmethod
    def state(self, source: str, look: Callable[[], _Value], usual: _Value) -> _Value:
        """A value that seldom changes. It costs nothing while it is the `usual` one."""

    @abc.abstractmethod
    def clock(self, source: str, look: Callable[[], int], step: int = 1) -> int:
        """A whole number that moves on. Each reading beyond the recorded ones adds `step`."""

    def _next_index(self, source: str) -> int:
        if (index := self._counts.get(source, 0)) == MOST_READINGS:
            self.on_full()
            index = 0
        self._counts[source] = index + 1
        return index


class LiveReadings(Readings):
    """Readings of the real sources. `on_input` is called when the tick has a new input."""

    def __init__(self) -> None:
        super().__init__()
        self.on_input: Callable[[], None] = lambda: None
        self.taken: list[Input] = []
        self.series: Series = {}

    def start_tick(self) -> None:
        self.taken, self.series, self._counts = [], {}, {}

    def inputs(self, source: str, take: Callable[[], list[Input]]) -> list[Input]:
        index = self._next_index(source)
        if taken := take():
            self.taken += [{**each, READING: index} for each in taken] if index else taken
            self.on_input()
        return taken

    def state(self, source: str, look: Callable[[], _Value], usual: _Value) -> _Value:
        index, value = self._next_index(source), look()
        if value != self._latest.get(source, usual):
            changes: Any = self.series.setdefault(source, {})
            self._latest[source] = changes[index] = value
        return value

    def clock(self, source: str, look: Callable[[], int], step: int = 1) -> int:
        self._next_index(source)
        value = look()
        steps: Any = self.series.setdefault(source, [])
        steps.append(value - self._latest.get(source, 0))
        self._latest[source] = value
        return value


class ReplayedReadings(Readings):
    """Readings from a reel."""

    def __init__(self) -> None:
        super().__init__()
        self._inputs: defaultdict[tuple[str, int], list[Input]] = defaultdict(list)
        self._series: dict[str, Any] = {}

    def start_tick(self, inputs: list[Input], series: Series) -> None:
        self._pass_unread()
        self._series, self._counts = series, {}
        self._inputs.clear()
        for each in inputs:
            given = {key: value for key, value in each.items() if key != READING}
            self._inputs[next(iter(given), ""), each.get(READING, 0)].append(given)

    def inputs(self, source: str, take: Callable[[], list[Input]]) -> list[Input]:
        return self._inputs.pop((source, self._next_index(source)), [])

    def state(self, source: str, look: Callable[[], _Value], usual: _Value) -> _Value:
        index = self._next_index(source)
        if index in (changes := self._series.get(source, ())):
            self._latest[source] = changes[index]
        value: _Value = self._latest.get(source, usual)
        return value

    def clock(self, source: str, look: Callable[[], int], step: int = 1) -> int:
        index = self._next_index(source)
        steps: list[int] = self._series.get(source, [])
        value: int = self._latest.get(source, 0)
        if index >= len(steps):
            return value + (index - len(steps) + 1) * step
        self._latest[source] = value = value + steps[index]
        return value

    def _pass_unread(self) -> None:
        for source, series in self._series.items():
            if type(series) is list:
                unread = sum(series[self._counts.get(source, 0) :])
                self._latest[source] = self._latest.get(source, 0) + unread
            elif series:
                self._latest[source] = series[max(series)]
