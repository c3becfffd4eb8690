"""Finds the lines at which the order of a set's members decides what the program does."""

from collections.abc import Iterator

from tickreel.native.doctor.findings import Finding, SourceLine
from tickreel.native.doctor.trial import Trial
from tickreel.native.doctor.trial_runner import TrialRunner

_MESSAGE = (
    "The result depends on the order of this set, which differs between processes and in the "
    "browser; use sorted(the_set), with a key that leaves no ties, or keep the members in a dict."
)


def check_set_order(lab: TrialRunner) -> Iterator[Finding]:
    """Reverses the order at all lines at once, and halves the lines for as long as that matters."""
    if lab.reference.set_places:
        yield from _search(lab, lab.reference.set_places)


def _search(lab: TrialRunner, places: list[SourceLine]) -> list[Finding]:
    trial = Trial(lab.plan)
    trial.reversed_at = frozenset(places)
    parting = lab.compare(trial)
    # Two reversals can undo each other, so a few lines are tried singly in any case.
    if parting is None and not 1 < len(places) <= 4:
        return []
    if len(places) > 1:
        middle = len(places) // 2
        found = _search(lab, places[:middle]) + _search(lab, places[middle:])
        if found or parting is None:
            return found
    assert parting is not None
    lab.confirm(trial, parting)
    return [Finding.at(places[0], "set_order", _MESSAGE, parting.tick)]
