"""Tells an `id()` or `hash()` that shapes the run from one that is only a key in a cache."""

import sys
from typing import Any

from tickreel.native.doctor.ordering import SetOrdering
from tickreel.native.doctor.trial import Trial
from tickreel.native.doctor.trial_runner import TrialRunner

_ODD = 0x9E3779B97F4A7C15


def identities_matter(runner: TrialRunner) -> bool:
    return runner.compare(Trial(runner.plan, probes=_ScrambledIds())) is not None


class _ScrambledIds(SetOrdering):
    """The probes that scramble the results of `id()` and `hash()`."""

    def call(self, function: Any) -> Any:
        if function is id or function is hash:
            if sys._getframe(1).f_code.co_name == "__hash__":
                return function
            return lambda value: _scramble(function(value))
        # Not through super(), which would put a frame between the probe and the program's line.
        return self.stand_in(function, sys._getframe(1))


def _scramble(number: int) -> int:
    """Equal numbers stay equal and others stay apart, but their order and low bits change."""
    mixed = number * _ODD % 2**64
    return mixed ^ (mixed >> 32)
