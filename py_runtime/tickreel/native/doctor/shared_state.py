"""Finds state in globals and class attributes, which one run leaves behind for the next."""

import contextlib
import functools
from collections.abc import Collection, Iterator

from tickreel.native.doctor.attributes import Attribute, changed, shared_leaves
from tickreel.native.doctor.findings import Finding
from tickreel.native.doctor.trial import Trial, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_runner import TrialRunner
from tickreel.reel.reader import ReelFile
from tickreel.sim.hashes import Checkpoint


def check_shared_state(runner: TrialRunner, used_names: Collection[str]) -> Iterator[Finding]:
    second_run = _SecondRunTrial(runner.plan)
    difference = runner.compare(second_run)
    if difference is None:
        return
    runner.confirm(second_run, difference)
    problem = "outlives a run, so a second one in the same process goes another way"
    written = written_outside(runner, used_names)
    for attribute in written:
        message = f"{attribute.label} {problem}; keep it on the instance."
        yield Finding.at(attribute.location, "shared_state", message, difference.tick)
    if not written:
        message = f"Something {problem}; look for a mutable default argument or a library's state."
        yield Finding("shared_state", message, tick=difference.tick)


def written_outside(runner: TrialRunner, used_names: Collection[str]) -> list[Attribute]:
    """The globals and class attributes among `used_names` that a run changes."""
    return runner.run(functools.partial(_written, runner.plan, used_names))


def _written(plan: TrialPlan, used_names: Collection[str]) -> list[Attribute]:
    plan.case.program()  # a fresh process has yet to import it
    before = shared_leaves()
    Trial(plan).run()
    written = {leaf.label: leaf for leaf in changed(before, shared_leaves()).values()}
    return [leaf.attribute() for leaf in written.values() if leaf.name in used_names]


class _SecondRunTrial(Trial):
    """A trial that plays the reel twice in one process, and traces the second run."""

    def play(self, reel: ReelFile, start: Checkpoint, trace: TrialTrace) -> None:
        with contextlib.suppress(Exception):  # the reel may end in a crash
            super().play(reel, start, TrialTrace(start.tick))
        super().play(reel, start, trace)
