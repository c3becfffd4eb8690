"""Finds the very lines that change something, by looking at it after every line."""

import functools
import sys
from collections.abc import Callable
from time import monotonic
from types import FrameType
from typing import Any

from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.own_code import is_own, location_of_frame, own_frame
from tickreel.native.doctor.trial import Trial, TrialPlan
from tickreel.native.doctor.trial_runner import TrialRunner
from tickreel.reel.ticks import RecordedTick
from tickreel.sim.changes import Steps, value_at
from tickreel.sim.values import decode, encode
from tickreel.sim.values.removed import REMOVED

_SECONDS = 5.0


def lines_that_change(action: Callable[[], object], look: Callable[[], object]) -> list[SourceLine]:
    """In the order in which they ran. It stops looking after a few seconds."""
    found: list[SourceLine] = []
    location: SourceLine | None = None
    seen = look()
    deadline = monotonic() + _SECONDS

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal location, seen
        if not is_own(frame.f_code.co_filename) or monotonic() > deadline:
            return None
        try:
            now = look()
        except Exception:  # between two lines, the state need not make sense
            now = seen
        if now != seen and location is not None:
            found.append(location)
        seen = now
        running = own_frame(frame.f_back if event == "return" else frame)
        location = None if running is None else location_of_frame(running)
        return trace

    sys.settrace(trace)
    try:
        action()
    finally:
        sys.settrace(None)
    return found


def line_that_writes(runner: TrialRunner, steps: Steps, tick: int) -> SourceLine | None:
    """The last line to change the field during that tick."""
    return runner.run(_TracedStepTrial(runner.plan._replace(last=tick), steps).location)


class _TracedStepTrial(Trial):
    """A trial that looks at one field after each line of its last step."""

    def __init__(self, plan: TrialPlan, steps: Steps) -> None:
        super().__init__(plan)
        self._steps = steps
        self._locations: list[SourceLine] = []

    def location(self) -> SourceLine | None:
        self.run()
        return self._locations[-1] if self._locations else None

    def step(self, tick: RecordedTick) -> None:
        step = functools.partial(super().step, tick)
        if tick.number == self.plan.last:
            self._locations = lines_that_change(step, self._field)
        else:
            step()

    def _field(self) -> bytes | None:
        snapshot = self.engine.snapshot()
        value = value_at(decode(self.engine.encoded(snapshot)), self._steps)
        return None if value is REMOVED else encode(value)
