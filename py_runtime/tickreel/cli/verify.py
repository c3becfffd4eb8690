import json
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn
from rich.text import Text

from tickreel.cli.common import AnyRevision, Programs, Replace, check_output, err, out, plain
from tickreel.errors import UsageError
from tickreel.replay.report import Report
from tickreel.replay.views.facts import field_views, summary, traceback_of
from tickreel.replay.views.html_report import ICONS, html_report
from tickreel.sim.values.text import counted, storable
from tickreel.tools.checking import Settings, check_reels, find_reels

EXAMPLES = (
    "tickreel verify run.reel --program game.py:Game",
    "tickreel verify reels/ --workers 4 --json",
    "tickreel verify run.reel --details --report report.html",
)
_FIELDS_SHOWN, _VALUE_LENGTH = 10, 200
_COLORS = {"verified": "green", "diverged": "red", "damaged": "red"}


def run(
    paths: Annotated[
        list[Path], typer.Argument(metavar="REEL_OR_DIR", help="Reels, or folders of them.")
    ],
    program: Programs = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one report a line.")] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Put values and tracebacks into reports.")
    ] = False,
    report_file: Annotated[
        Path | None, typer.Option("--report", metavar="FILE", help="Write a .json or .html report.")
    ] = None,
    replace: Replace = False,
    workers: Annotated[int, typer.Option(min=1, help="How many reels to check at a time.")] = 1,
    any_revision: AnyRevision = False,
    allow_incomplete: Annotated[
        bool, typer.Option("--allow-incomplete", help="Exit with 0 for an incomplete reel.")
    ] = False,
    fail_on_crash: Annotated[
        bool, typer.Option("--fail-on-crash", help="Exit with 1 if a recorded crash comes again.")
    ] = False,
) -> None:
    """Replay reels and check every tick. Exits with 0 if all are verified."""
    if report_file is not None:
        if report_file.suffix.lower() not in (".json", ".html"):
            raise UsageError("--report writes JSON or HTML; end the name in .json or .html.")
        check_output(report_file, replace=replace)

    reels = find_reels(paths)
    settings = Settings(program or (), any_revision, workers)
    reports = []
    for reel, report in zip(reels, checked_with_progress(reels, settings), strict=True):
        reports.append(report if details else report.without_details())
        if as_json:
            print(reports[-1].to_json(), flush=True)
        else:
            print_report(reel, report, details=details)
    if len(reports) > 1 and not as_json:
        verdicts = Counter(report.verdict for report in reports)
        totals = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
        out.print(f"\n{counted(len(reports), 'reel')}: {totals}")
    if report_file is not None:
        _write_reports(
            report_file, reports, details=details, as_list=len(paths) > 1 or reels != paths
        )

    flags = {"allow_incomplete": allow_incomplete, "fail_on_crash": fail_on_crash}
    raise typer.Exit(max(report.exit_code(**flags) for report in reports))


def checked_with_progress(reels: Sequence[Path], settings: Settings) -> Iterator[Report]:
    columns = "Verifying", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    bar = Progress(
        *columns, console=err, transient=True, redirect_stdout=False, disable=not err.is_terminal
    )
    task = bar.add_task("", total=len(reels))
    fractions: dict[int, float] = {}

    def show(index: int, fraction: float) -> None:
        bar.start()
        bar.advance(task, fraction - fractions.get(index, 0))
        fractions[index] = fraction

    try:
        for report in check_reels(reels, settings, show):
            _hide(bar)  # the caller prints where the bar stood
            yield report
    finally:
        _hide(bar)


def print_report(reel: Path, report: Report, *, details: bool) -> None:
    color = _COLORS.get(report.verdict, "yellow")
    verdict = Text(f"{ICONS[report.verdict]} {report.verdict}", f"bold {color}")
    parts = [verdict, plain(str(reel)), plain(summary(report), "dim")]
    out.print(Text("  ").join(part for part in parts if part))
    if report.verdict != "verified" or report.crash is not None:
        out.print(plain(f"  {report.message}"))

    fields = field_views(report)
    for field in fields if details else fields[:_FIELDS_SHOWN]:
        out.print(plain(f"  {field.path}", "bold") + Text(f" at tick {field.tick:,}", "not bold"))
        for side, value in (("recorded", field.recorded), ("replayed", field.replayed)):
            shown = value if details else storable(value, _VALUE_LENGTH)
            out.print(Text.assemble((f"    {side}  ", "dim"), plain(shown)))
    if not details and len(fields) > _FIELDS_SHOWN:
        out.print("  More fields differ; add --details to list them.")
    if traceback := traceback_of(report):
        out.print(plain(textwrap.indent(traceback, "  ")))


def _hide(bar: Progress) -> None:
    if bar.live.is_started:
        bar.stop()


def _write_reports(path: Path, reports: list[Report], *, details: bool, as_list: bool) -> None:
    if path.suffix.lower() == ".html":
        text = html_report(reports, details=details)
    else:
        listed = [report.to_dict() for report in reports]
        text = json.dumps(listed if as_list else listed[0], indent=2) + "\n"
    path.write_text(text, encoding="utf-8", errors="backslashreplace")
