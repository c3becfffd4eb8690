"""Runs in fresh processes with other hash seeds, for the sets that no probe reaches."""

from collections.abc import Iterator
from typing import Any

from tickreel.native.doctor.field_lines import line_that_writes
from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.ordering import SetOrdering
from tickreel.native.doctor.probes import probe_imports
from tickreel.native.doctor.trial import Trial, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_runner import BASE_HASH_SEED, TrialRunner, Unstable
from tickreel.reports.diff import differences
from tickreel.sim.values import decode
from tickreel.sim.values.paths import format_path

_SEEDS = (1, 2, 3)
_FIX = "use sorted(the_set), or keep the members in a dict"


def check_hash_seeds(runner: TrialRunner) -> Iterator[Finding]:
    runner.require_importable()
    trial = Trial(runner.plan)
    for seed in _SEEDS:
        if difference := runner.compare(trial, seed):
            plan = runner.plan._replace(last=difference.tick)
            if runner.compare(Trial(plan), BASE_HASH_SEED):
                raise Unstable(difference.tick)
            yield _blame_import(runner, plan, seed) or _blame_field(runner, plan, seed)
            return


def _blame_import(runner: TrialRunner, plan: TrialPlan, seed: int) -> Finding | None:
    """Looks for a loop that runs on import, before the other checks have their probes in."""
    sorted_trace, locations = runner.run(_SortedImportTrial(plan, ()).run_from_import, seed)
    for location in locations:
        trace, _ = runner.run(_SortedImportTrial(plan, (location,)).run_from_import, seed)
        if trace.first_difference(sorted_trace, plan.last) is not None:
            message = f"The order of this set differs between processes; {_FIX}."
            return Finding.at(location, "set_order", message, plan.last)
    return None


def _blame_field(runner: TrialRunner, plan: TrialPlan, seed: int) -> Finding:
    trial = _FinalStateTrial(plan)
    difference = next(differences(runner.run(trial.state), runner.run(trial.state, seed)), None)
    what, location = "the program acts differently", None
    if difference is not None:
        what = f"{format_path(difference.steps, 'state')} differs"
        location = line_that_writes(runner, difference.steps, plan.last)
    message = (
        f"With PYTHONHASHSEED={seed} {what}, so the order of a set reaches it, perhaps through a "
        f"library; {_FIX}."
    )
    return Finding.at(location, "set_order", message, plan.last)


class _SortedImportTrial(Trial):
    """A trial that also fixes the order of the sets that the program's import loops over."""

    def __init__(self, plan: TrialPlan, reversed_on_import: tuple[SourceLine, ...]) -> None:
        super().__init__(plan)
        self._reversed_on_import = reversed_on_import

    def run_from_import(self) -> tuple[TrialTrace, list[SourceLine]]:
        probe_imports()
        on_import = SetOrdering(self._reversed_on_import)
        on_import.listen()
        return self.run(), list(on_import.locations)


class _FinalStateTrial(Trial):
    """A trial that gives its last state."""

    def state(self) -> Any:
        return None if self.run().failure else decode(self.engine.state())
