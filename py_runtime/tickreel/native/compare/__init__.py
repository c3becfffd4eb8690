"""Compares two reels in a child process, or two versions of a program in one child each."""

import contextlib
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tickreel.errors import Damaged, Interrupted, Unsupported, UsageError
from tickreel.native.compare.checkouts import Checkout, checkouts_of
from tickreel.native.compare.version_process import VersionProcess, WrongFolder
from tickreel.native.process import run_in_child
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.replay.compare.outcomes import SIDES
from tickreel.replay.compare.reels import compare, side_names, warn_of_unused
from tickreel.replay.compare.versions import compare_outcomes
from tickreel.reports.comparison import Comparison, refused
from tickreel.reports.comparison_verdicts import withhold_equal


def compare_reels(
    first: Path, second: Path, specs: Sequence[str], any_revision: bool
) -> Comparison:
    """Takes what `--program` names. The comparison has its details."""
    paths = first.absolute(), second.absolute()
    try:
        return run_in_child(partial(_compare_reels, paths, specs, any_revision))
    except Interrupted as error:
        return Comparison(sides=side_names(*paths), verdict="interrupted", message=str(error))


def _compare_reels(
    paths: tuple[Path, Path], specs: Sequence[str], any_revision: bool
) -> Comparison:
    programs = load_programs(specs, paths)
    found = compare(*paths, programs=programs, any_revision=any_revision, details=True)
    if found.verdict not in ("damaged", "unsupported"):
        warn_of_unused(paths, programs, any_revision=any_revision)
    return found


def compare_versions(reel: Path, program: str, against: str) -> Comparison:
    """Takes what `--program` and `--against` name. The comparison has its details."""
    old, new = checkouts_of(against, program)
    try:
        with ReelFile(reel) as file:
            survey(file)
        while True:
            try:
                return _compare_versions(reel.absolute(), old, new)
            except WrongFolder as error:
                (old, new)[SIDES.index(error.side)].move_to(error.folder)
    except Interrupted as error:
        return Comparison(sides=SIDES, verdict="interrupted", message=str(error))
    except (Damaged, Unsupported) as error:
        return refused(SIDES, reel.name, error)


def _compare_versions(reel: Path, *checkouts: Checkout) -> Comparison:
    with contextlib.ExitStack() as stack:
        old, new = (
            stack.enter_context(contextlib.closing(VersionProcess(side, checkout, reel)))
            for side, checkout in zip(SIDES, checkouts, strict=True)
        )
        if new.identity() == old.identity():
            raise UsageError("--program and --against name the same program; name two versions.")

        def on_parted() -> None:
            old.leave_out_variables()
            new.leave_out_variables()

        found = compare_outcomes(old.outcomes(), new.outcomes(), on_parted)
    for side, checkout, version in zip(SIDES, checkouts, (old, new), strict=True):
        for file in sorted(version.files_read):
            if own := checkout.passed_over_for(file):
                withhold_equal(
                    found,
                    f"the {side} one read {file} and not its own {own}, which differs; have it "
                    "find that file from __file__",
                )
    return found
