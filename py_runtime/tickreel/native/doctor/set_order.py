"""Finds the lines at which the order of a set's members decides what the program does."""

from collections.abc import Iterator

from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.ordering import SetOrdering
from tickreel.native.doctor.trial import Trial
from tickreel.native.doctor.trial_runner import TrialRunner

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
