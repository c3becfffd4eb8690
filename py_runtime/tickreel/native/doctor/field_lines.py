"""Finds the line of a step that writes one field of the snapshot."""

import functools

from tickreel.native.doctor.findings import Place
from tickreel.native.doctor.tracing import lines_that_change
from tickreel.native.doctor.trial import Plan, Trial
from tickreel.native.doctor.trial_runner import Lab
from tickreel.reel.ticks import RecordedTick
from tickreel.sim.changes import Steps, value_at
from tickreel.sim.simulation import REMOVED
from tickreel.sim.values import decode, encode


def place_that_writes(lab: Lab, steps: Steps, tick: int) -> Place | None:
    """The last line to change the field during that tick."""
    return lab.run(_TracedStep(lab.plan._replace(last=tick), steps).place)


class _TracedStep(Trial):
    def __init__(self, plan: Plan, steps: Steps) -> None:
        super().__init__(plan)
        self._steps = steps
        self._places: list[Place] = []

    def place(self) -> Place | None:
        self.run()
        return self._places[-1] if self._places else None

    def step(self, tick: RecordedTick) -> None:
        step = functools.partial(super().step, tick)
        if tick.number == self.plan.last:
            self._places = lines_that_change(step, self._field)
        else:
            step()

    def _field(self) -> bytes | None:
        snapshot = self.engine.guard.look(self.engine.sim.snapshot)
        value = value_at(decode(self.engine.encoder.encode(snapshot)), self._steps)
        return None if value is REMOVED else encode(value)
