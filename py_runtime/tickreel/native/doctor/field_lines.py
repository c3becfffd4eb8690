"""Finds the line of a step that writes one field of the snapshot."""

import functools

from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.tracing import lines_that_change
from tickreel.native.doctor.trial import Trial, TrialPlan
from tickreel.native.doctor.trial_runner import TrialRunner
from tickreel.reel.ticks import RecordedTick
from tickreel.sim.changes import Steps, value_at
from tickreel.sim.values import decode, encode
from tickreel.sim.values.removed import REMOVED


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
        value = value_at(decode(self.engine.encoder.encode(snapshot)), self._steps)
        return None if value is REMOVED else encode(value)
