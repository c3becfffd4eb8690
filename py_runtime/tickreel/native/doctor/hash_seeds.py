"""Runs in fresh processes with other hash seeds, for the sets that no probe reaches."""

from collections.abc import Iterator
from typing import Any

from tickreel.native.doctor.field_lines import place_that_writes
from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.ordering import Ordering
from tickreel.native.doctor.probes import probe_imports
from tickreel.native.doctor.trial import Trial, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_runner import HOME_SEED, TrialRunner, Unsteady
from tickreel.reports.diff import differences
from tickreel.sim.values import decode
from tickreel.sim.values.paths import format_path

_SEEDS = (1, 2, 3)
_FIX = "use sorted(the_set), or keep the members in a dict"


def check_hash_seeds(lab: TrialRunner) -> Iterator[Finding]:
    lab.require_importable()
    trial = Trial(lab.plan)
    for seed in _SEEDS:
        if parting := lab.compare(trial, seed):
            plan = lab.plan._replace(last=parting.tick)
            if lab.compare(Trial(plan), HOME_SEED):
                raise Unsteady(parting.tick)
            yield _blame_import(lab, plan, seed) or _blame_field(lab, plan, seed)
            return


def _blame_import(lab: TrialRunner, plan: TrialPlan, seed: int) -> Finding | None:
    """Looks for a loop that runs on import, before the other checks have their probes in."""
    sorted_trace, places = lab.run(_SortedImport(plan, ()).run_from_import, seed)
    for place in places:
        trace, _ = lab.run(_SortedImport(plan, (place,)).run_from_import, seed)
        if trace.parts_from(sorted_trace, plan.last) is not None:
            message = f"The order of this set differs between processes; {_FIX}."
            return Finding.at(place, "set_order", message, plan.last)
    return None


def _blame_field(lab: TrialRunner, plan: TrialPlan, seed: int) -> Finding:
    trial = _FinalState(plan)
    difference = next(differences(lab.run(trial.state), lab.run(trial.state, seed)), None)
    what, place = "the program acts differently", None
    if difference is not None:
        what = f"{format_path(difference.steps, 'state')} differs"
        place = place_that_writes(lab, difference.steps, plan.last)
    message = (
        f"With PYTHONHASHSEED={seed} {what}, so the order of a set reaches it, perhaps through a "
        f"library; {_FIX}."
    )
    return Finding.at(place, "set_order", message, plan.last)


class _SortedImport(Trial):
    def __init__(self, plan: TrialPlan, reversed_on_import: tuple[SourceLine, ...]) -> None:
        super().__init__(plan)
        self._reversed_on_import = reversed_on_import

    def run_from_import(self) -> tuple[TrialTrace, list[SourceLine]]:
        probe_imports()
        on_import = Ordering(self._reversed_on_import)
        on_import.listen()
        return self.run(), list(on_import.places)


class _FinalState(Trial):
    def state(self) -> Any:
        return None if self.run().failure else decode(self.engine.state())
