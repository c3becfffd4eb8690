"""Finds the lines at which the order of a set's members decides what the program does."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import Any

from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.ordering import SetOrdering
from tickreel.native.doctor.probes import probe_imports
from tickreel.native.doctor.tracing import line_that_writes
from tickreel.native.doctor.trial import Trial, TrialPlan, TrialTrace
from tickreel.native.doctor.trial_runner import BASE_HASH_SEED, TrialRunner, Unstable
from tickreel.reports.diff import differences
from tickreel.sim.values import decode
from tickreel.sim.values.paths import format_path

_SEEDS = (1, 2, 3)
_FIX = "use sorted(the_set), or keep the members in a dict"
_MESSAGE = (
    "The result depends on the order of this set, which differs between processes and in the "
    "browser; use sorted(the_set), with a key that leaves no ties, or keep the members in a dict."
)


def check_set_order(runner: TrialRunner) -> Iterator[Finding]:
    """Reverses the order at all lines at once, and halves the lines for as long as that matters."""
    if runner.reference.set_locations:
        yield from _search(runner, runner.reference.set_locations)


def _search(runner: TrialRunner, locations: list[SourceLine]) -> list[Finding]:
    trial = Trial(runner.plan, probes=SetOrdering(frozenset(locations)))
    difference = runner.compare(trial)
    # Two reversals can undo each other, so a few lines are tried singly in any case.
    if difference is None and not 1 < len(locations) <= 4:
        return []
    if len(locations) > 1:
        middle = len(locations) // 2
        found = _search(runner, locations[:middle]) + _search(runner, locations[middle:])
        if found or difference is None:
            return found
    assert difference is not None
    runner.confirm(trial, difference)
    return [Finding.at(locations[0], "set_order", _MESSAGE, difference.tick)]


def check_hash_seeds(runner: TrialRunner) -> Iterator[Finding]:
    """Runs in fresh processes with other hash seeds, for the sets that no probe reaches."""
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
    sorted_trace, locations = runner.run(partial(_run_from_import, plan), seed)
    for location in locations:
        trace, _ = runner.run(partial(_run_from_import, plan, [location]), seed)
        if trace.first_difference(sorted_trace, plan.last) is not None:
            message = f"The order of this set differs between processes; {_FIX}."
            return Finding.at(location, "set_order", message, plan.last)
    return None


def _blame_field(runner: TrialRunner, plan: TrialPlan, seed: int) -> Finding:
    state = partial(_final_state, plan)
    difference = next(differences(runner.run(state), runner.run(state, seed)), None)
    what, location = "the program acts differently", None
    if difference is not None:
        what = f"{format_path(difference.steps, 'state')} differs"
        location = line_that_writes(runner, difference.steps, plan.last)
    message = (
        f"With PYTHONHASHSEED={seed} {what}, so the order of a set reaches it, perhaps through a "
        f"library; {_FIX}."
    )
    return Finding.at(location, "set_order", message, plan.last)


def _run_from_import(
    plan: TrialPlan, reversed_at: Collection[SourceLine] = ()
) -> tuple[TrialTrace, list[SourceLine]]:
    """Also fixes the order of the sets that the import loops over, and gives those lines."""
    probe_imports()
    on_import = SetOrdering(reversed_at)
    on_import.listen()
    return Trial(plan).run(), list(on_import.locations)


def _final_state(plan: TrialPlan) -> Any:
    trial = Trial(plan)
    return None if trial.run().failure else decode(trial.engine.state())
