"""Runs trials, each in a process of its own, and compares them with the plain one."""

import inspect
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from tickreel.native.doctor.case import Case
from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.trial import Trial, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_process import CannotCheck, run_isolated
from tickreel.native.process.starting import CAN_FORK

_Result = TypeVar("_Result")

BASE_HASH_SEED = 0


class Unstable(CannotCheck):
    """Two runs that should be equal differ."""

    def __init__(self, tick: int) -> None:
        super().__init__("Runs of the program differ even when nothing is changed.")
        self.tick = tick


class TrialDifference(NamedTuple):
    """The first tick at which a trial differs from the plain one, and that trial's trace."""

    tick: int
    trace: TrialTrace


class TrialRunner:
    """The parent of the trials' processes.

    The program is imported here and never run, so each fork starts from unused modules.
    """

    def __init__(self, case: Case) -> None:
        self.case = case
        self.program = case.program()
        self.plan = TrialPlan(case, case.last)
        self.reference = TrialTrace(case.first)  # that of the plain trial, once it has run

    def has(self, method: str) -> bool:
        return callable(getattr(self.program.definition, method, None))

    def location_of(self, method: str) -> SourceLine | None:
        code = getattr(inspect.unwrap(getattr(self.program.definition, method)), "__code__", None)
        return None if code is None else SourceLine(code.co_filename, code.co_firstlineno)

    def require_importable(self) -> None:
        if (why := self.case.not_importable) is not None:
            raise CannotCheck(f"A fresh process cannot import the program: {why}.")

    def run(self, work: Callable[[], _Result], hash_seed: int | None = None) -> _Result:
        if hash_seed is None and not CAN_FORK:
            hash_seed = BASE_HASH_SEED
        return run_isolated(self.case, work, hash_seed=hash_seed)

    def compare(self, trial: Trial, hash_seed: int | None = None) -> TrialDifference | None:
        """Where `trial` first differs from the plain one."""
        trace = self.run(trial.run, hash_seed)
        tick = trace.first_difference(self.reference, trial.plan.last)
        return None if tick is None else TrialDifference(tick, trace)

    def confirm(self, trial: Trial, difference: TrialDifference) -> None:
        """Runs both again, so that a difference by chance is not blamed on what was changed."""
        again = self.run(trial.run)
        if again.first_difference(difference.trace, difference.tick) is not None:
            raise Unstable(difference.tick)
        if self.compare(Trial(self.plan._replace(last=difference.tick))) is not None:
            raise Unstable(difference.tick)
