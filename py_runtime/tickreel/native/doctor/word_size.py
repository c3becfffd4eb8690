"""Finds the lines at which `sys.maxsize`, which is smaller in the browser, shapes the run."""

import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from types import FrameType, ModuleType
from typing import Any

from tickreel.native.doctor.blame import blame, watched_call
from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.trial import Trial, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_runner import HOME_SEED, TrialRunner

_IN_BROWSER = 2**31 - 1
_MOST_TRIED = 8


def answer_maxsize(answer: Callable[[FrameType], int]) -> None:
    """From now on, `answer` gets the frame of whoever reads `sys.maxsize`."""

    class System(ModuleType):
        def __new__(cls, name: str) -> Any:
            return ModuleType(name)  # importlib makes each module with type(sys)

        @property
        def maxsize(self) -> int:
            return answer(sys._getframe(1))

    sys.__class__ = System


def that_matter(lab: TrialRunner, reads: Mapping[SourceLine, Finding]) -> Iterator[Finding]:
    """As a stand-in for infinity, it is no fault."""
    if not reads or not _goes_astray(lab, reads):
        return
    alone = [place for place in list(reads)[:_MOST_TRIED] if _goes_astray(lab, [place])]
    yield from (reads[place] for place in alone or reads)


def _goes_astray(lab: TrialRunner, places: Collection[SourceLine]) -> bool:
    # Only a fresh process runs the program's imports again.
    hash_seed = HOME_SEED if lab.case.not_importable is None else None
    return lab.compare(_Narrow(lab.plan, list(places)), hash_seed) is not None


class _Narrow(Trial):
    def __init__(self, plan: TrialPlan, places: Collection[SourceLine]) -> None:
        super().__init__(plan)
        self._places = places

    def run(self) -> TrialTrace:
        real = vars(sys)["maxsize"]

        def answer(reader: FrameType) -> int:
            lines = (blame(reader, is_importing=each) for each in (False, True))
            return _IN_BROWSER if any(line and line[0] in self._places for line in lines) else real

        answer_maxsize(answer)
        return watched_call(super().run)
