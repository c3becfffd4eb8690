"""Compares two versions of a program, each in a process of its own, so that they share nothing."""

import contextlib
from pathlib import Path

from tickreel.errors import Damaged, Unsupported, UsageError
from tickreel.native.compare.checkouts import Checkout, checkouts_of
from tickreel.native.compare.process import Elsewhere, VersionProcess
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.replay.compare.versions import SIDES, compare_outcomes, withhold_equal
from tickreel.reports.comparison import Comparison, refused


def compare_versions(reel: Path, program: str, against: str) -> Comparison:
    """Takes what `--program` and `--against` name. The comparison has its details."""
    old, new = checkouts_of(against, program)
    try:
        with ReelFile(reel) as file:
            survey(file)
        while True:
            try:
                return _compare(reel.absolute(), old, new)
            except Elsewhere as found:
                found.checkout.move_to(found.folder)
    except (Damaged, Unsupported) as error:
        return refused(SIDES, reel.name, error)


def _compare(reel: Path, *checkouts: Checkout) -> Comparison:
    with contextlib.ExitStack() as stack:
        old, new = (
            stack.enter_context(contextlib.closing(VersionProcess(side, checkout, reel)))
            for side, checkout in zip(SIDES, checkouts, strict=True)
        )
        if new.identity() == old.identity():
            raise UsageError("--program and --against name the same program; name two versions.")
        found = compare_outcomes(old.outcomes(), new.outcomes())
    for side, checkout, version in zip(SIDES, checkouts, (old, new), strict=True):
        for file in sorted(version.files_read):
            if own := checkout.passed_over_for(file):
                withhold_equal(
                    found,
                    f"the {side} one read {file} and not its own {own}, which differs; have it "
                    "find that file from __file__",
                )
    return found
