"""Says which ticks an answer covers, whenever that is less than a whole run as it was recorded."""

from tickreel.reel.survey import Survey
from tickreel.replay.playback import Playback
from tickreel.reports.report import Report
from tickreel.sim.crashes import crash_type
from tickreel.sim.values.text import joined

_MOST_NAMED = 4


class Coverage:
    """The ticks of one replay on which the program had a state."""

    def __init__(self, found: Survey) -> None:
        self._found = found
        self._spans: list[list[int]] = []
        self._first_raise: str | None = None

    def add(self, playback: Playback) -> None:
        tick, spans = playback.tick, self._spans
        if playback.raised is not None:
            raised = f"The program raises {crash_type(playback.raised)} at tick {tick:,}."
            self._first_raise = self._first_raise or raised
        elif spans and spans[-1][1] == tick - 1:
            spans[-1][1] = tick
        else:
            spans.append([tick, tick])

    def why_partial(self, report: Report) -> str | None:
        """None if the reel has the whole run, and each of its ticks has been run."""
        found, causes = self._found, []
        if found.first_tick > 0:
            causes.append(f"The reel starts at tick {found.first_tick:,}.")
        if self._first_raise is not None:
            causes.append(self._first_raise)
        elif self._spans != [[found.first_tick, found.last_tick]]:
            causes.append("The replay stopped there." if report.divergence else report.message)
        if found.seal is None or found.seal.ending == "abandoned":
            causes.append(f"The run may have gone on after tick {found.last_tick:,}.")
        return " ".join([f"This covers {self._ticks()}.", *causes]) if causes else None

    def _ticks(self) -> str:
        spans = self._spans
        if not spans:
            return "no tick"
        named = [f"{a:,}" if a == b else f"{a:,} to {b:,}" for a, b in spans[:_MOST_NAMED]]
        if len(spans) > _MOST_NAMED:
            named.append(f"some of those up to {spans[-1][1]:,}")
        noun = "tick" if spans[0][0] == spans[-1][1] else "ticks"
        return f"{noun} {joined(named)}"
