from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import (
    AnyRevision,
    AsJson,
    Details,
    Programs,
    Replace,
    ReportFile,
    check_report_file,
    write_report,
)
from tickreel.cli.terminal import print_line
from tickreel.cli.verdicts import print_comparison
from tickreel.errors import UsageError
from tickreel.native.compare import compare_reels, compare_versions, compare_with_commit
from tickreel.programs.loading import likely_specs
from tickreel.reports.advice import worded_for
from tickreel.reports.html_report import html_comparison

EXAMPLES = (
    "tickreel compare monday.reel tuesday.reel --program game.py:Game",
    "tickreel compare run.reel --program new.py:Game --against old.py:Game",
    "tickreel compare run.reel --program game.py --against-commit HEAD~3",
    "tickreel compare a.reel b.reel --details --report comparison.html",
)


def run(
    first: Annotated[Path, typer.Argument(metavar="A", help="A reel.")],
    second: Annotated[
        Path | None, typer.Argument(metavar="B", help="A second reel, if two are compared.")
    ] = None,
    program: Programs = None,
    against: Annotated[
        str | None,
        typer.Option(metavar="FILE.py:CLASS", help="The old version to step beside --program."),
    ] = None,
    against_commit: Annotated[
        str | None,
        typer.Option(metavar="COMMIT", help="Take the old version from this git commit."),
    ] = None,
    as_json: AsJson = False,
    details: Details = False,
    report_file: ReportFile = None,
    replace: Replace = False,
    any_revision: AnyRevision = False,
) -> None:
    """Find where two reels, or two versions of a program, differ. Exits with 0 if nowhere."""
    if [second, against, against_commit].count(None) != 2:
        raise UsageError(
            "Name two reels, or one reel with --program NEW and --against OLD or "
            "--against-commit COMMIT."
        )
    check_report_file(report_file, replace=replace)

    if second is None:
        program = likely_specs(program or (), first)
    if second is not None:
        found = compare_reels(first, second, program or (), any_revision)
    elif against_commit is not None:
        found = compare_with_commit(first, program or (), against_commit)
    elif program and len(program) == 1:
        found = compare_versions(first, program[0], str(against))
    else:
        raise UsageError("--against needs one --program, the new version.")

    found.message = worded_for("command", found.message)
    shared = found if details else found.without_details()
    if as_json:
        print_line(shared.to_json())
    else:
        print_comparison(found, details=details)
    if report_file is not None:
        as_html = report_file.suffix.lower() == ".html"
        text = html_comparison(found, details=details) if as_html else shared.to_json(2) + "\n"
        write_report(report_file, text, replace=replace)
    raise typer.Exit(found.exit_code())
