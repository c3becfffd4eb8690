"""Applies each tick's `changes()` to a copy of the state, and compares that with the snapshot."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from tickreel.native.doctor.findings import Finding
from tickreel.native.doctor.tracing import line_that_writes
from tickreel.native.doctor.trial import Trial, TrialPlan
from tickreel.native.doctor.trial_process import CannotCheck
from tickreel.native.doctor.trial_runner import TrialRunner
from tickreel.reel.ticks import RecordedTick
from tickreel.reports.diff import CLASS, differences
from tickreel.sim.changes import Steps, apply_changes
from tickreel.sim.values import decode
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED

_MAX_MISSES = 12


class _MissedChange(NamedTuple):
    """A change that changes() left out. `steps` is None for a path that cannot be followed."""

    tick: int
    steps: Steps | None


def check_changes(runner: TrialRunner) -> Iterator[Finding]:
    misses = runner.run(_ChangesTrial(runner.plan).misses)
    if misses and runner.plan.stride > 1:
        before = {
            tick for miss in misses for tick in range(miss.tick - runner.plan.stride, miss.tick)
        }
        misses = runner.run(_ChangesTrial(runner.plan, also_at=before).misses)
    method = runner.location_of("changes")
    for tick, steps in misses:
        if steps is None:
            message = (
                "changes() gives a path that does not lead into the snapshot; report a new dict "
                "or list as a whole, under the keys that snapshot() uses."
            )
            yield Finding.at(method, "changes", message, tick)
        else:
            message = (
                f"changes() does not give the new value of {format_path(steps, 'state')}; report "
                "it under that path, or tickreel.REMOVED if it is gone."
            )
            location = line_that_writes(runner, steps, tick) or method
            yield Finding.at(location, "changes", message, tick)


class _ChangesTrial(Trial):
    """A trial that keeps a copy of the state up to date from changes() alone."""

    def __init__(self, plan: TrialPlan, also_at: Collection[int] = ()) -> None:
        super().__init__(plan)
        self._also_at = also_at
        self._copy: Any = None
        self._is_lost = True
        self._misses: dict[object, _MissedChange] = {}

    def misses(self) -> list[_MissedChange]:
        failure = self.run().failure
        if failure is not None and failure.tick < self.plan.last and not self._misses:
            raise CannotCheck(f"The program {failure}, so later ticks were not examined.")
        return list(self._misses.values())[:_MAX_MISSES]

    def step(self, tick: RecordedTick) -> None:
        super().step(tick)
        if self._is_lost:
            return
        encode = self.engine.encoder.encode
        changes = {
            decode(encode(path)): value if value is REMOVED else decode(encode(value))
            for path, value in self.engine.last_changes.items()
        }
        try:
            self._copy = apply_changes(self._copy, changes)
        except LookupError:
            self._misses.setdefault(None, _MissedChange(tick.number, None))
            self._is_lost = True

    def take_state(self) -> bytes | None:
        if not self.plan.takes_state(self.tick) and self.tick not in self._also_at:
            return None
        state = self.engine.state()
        if self._is_lost or self.engine.encoder.encode(self._copy) != state:
            actual = decode(state)
            for difference in () if self._is_lost else differences(self._copy, actual):
                # changes() has no way to give a dict's order, and need not give classes.
                if not difference.only_order and difference.steps[-1:] != (CLASS,):
                    miss = _MissedChange(self.tick, difference.steps)
                    self._misses.setdefault(_fault_key(difference.steps), miss)
            self._copy, self._is_lost = actual, False
        return state


def _fault_key(steps: Steps) -> Steps:
    """The same field of two ghosts is one fault, and so are two items of one list."""
    if len(steps) > 1 and isinstance(steps[-1], str):
        return steps[0], steps[-1]
    return steps[:1]
