"""Finds the lines at which `sys.maxsize`, which is smaller in the browser, shapes the run."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from types import FrameType, ModuleType
from typing import Any

from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.own_code import blame, watched_call
from tickreel.native.doctor.trial import Trial, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_runner import BASE_HASH_SEED, TrialRunner

_IN_BROWSER = 2**31 - 1
_MOST_TRIED = 8


def answer_maxsize(answer: Callable[[FrameType], int]) -> None:
    """From now on, `answer` gets the frame of whoever reads `sys.maxsize`."""

    class SysModule(ModuleType):
        def __new__(cls, name: str) -> Any:
            return ModuleType(name)  # importlib makes each module with type(sys)

        @property
        def maxsize(self) -> int:
            return answer(sys._getframe(1))

    sys.__class__ = SysModule


def check_word_size(runner: TrialRunner, reads: Mapping[SourceLine, Finding]) -> Iterator[Finding]:
    """As a stand-in for infinity, it is no fault."""
    if not reads or not _differs(runner, reads):
        return
    alone = [location for location in list(reads)[:_MOST_TRIED] if _differs(runner, [location])]
    yield from (reads[location] for location in alone or reads)


def _differs(runner: TrialRunner, locations: Collection[SourceLine]) -> bool:
    # Only a fresh process runs the program's imports again.
    hash_seed = BASE_HASH_SEED if runner.case.not_importable is None else None
    return runner.compare(_SmallMaxsizeTrial(runner.plan, list(locations)), hash_seed) is not None


class _SmallMaxsizeTrial(Trial):
    """A trial in which some lines get the browser's `sys.maxsize`."""

    def __init__(self, plan: TrialPlan, locations: Collection[SourceLine]) -> None:
        super().__init__(plan)
        self._locations = locations

    def run(self) -> TrialTrace:
        real = vars(sys)["maxsize"]

        def answer(reader: FrameType) -> int:
            lines = (blame(reader, is_importing=each) for each in (False, True))
            is_chosen = any(line and line[0] in self._locations for line in lines)
            return _IN_BROWSER if is_chosen else real

        answer_maxsize(answer)
        return watched_call(super().run)
