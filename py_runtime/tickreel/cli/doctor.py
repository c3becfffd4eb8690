import contextlib
from pathlib import Path

import typer
from rich.text import Text

from tickreel.cli.common import AnyRevision, AsJson, Programs, Reel
from tickreel.cli.terminal import out, plain, print_line, spinner
from tickreel.native.doctor import Case, Diagnosis, Finding, examine
from tickreel.sim.values.text import counted

EXAMPLES = (
    "tickreel doctor run.reel --program game.py:Game",
    "tickreel doctor town.reel --json",
)


def run(
    reel: Reel,
    program: Programs = None,
    as_json: AsJson = False,
    any_revision: AnyRevision = False,
) -> None:
    """Find why a program is not reproducible. Exits with 1 if there are findings."""
    case = Case.of(reel, program or (), any_revision=any_revision)
    with spinner("Examining"):
        diagnosis = examine(case)
    if as_json:
        print_line(diagnosis.to_json())
    else:
        _print_diagnosis(diagnosis)
    raise typer.Exit(diagnosis.exit_code())


def _print_diagnosis(diagnosis: Diagnosis) -> None:
    for finding in diagnosis.findings:
        out.print(_heading(finding))
        out.print(plain(f"  {finding.message}"))
    if diagnosis.findings:
        out.print()
    checks_by_reason: dict[str, list[str]] = {}
    for each in diagnosis.unchecked:
        checks_by_reason.setdefault(each.reason, []).append(each.check)
    for reason, checks in checks_by_reason.items():
        out.print(plain(f"Not checked: {', '.join(checks)}. {reason}", "yellow"))
    for note in diagnosis.notes:
        out.print(plain(f"Note: {note}", "dim"))
    out.print(_summary(diagnosis))


def _heading(finding: Finding) -> Text:
    heading = Text()
    if finding.file is not None:
        file = Path(finding.file)
        with contextlib.suppress(ValueError):
            file = file.relative_to(Path.cwd())
        heading += plain(f"{file}:{finding.line}: ", "bold")
    heading.append(finding.kind, "red")
    if finding.tick is not None:
        heading.append(f" at tick {finding.tick:,}", "dim")
    return heading


def _summary(diagnosis: Diagnosis) -> Text:
    if diagnosis.is_interrupted:
        outcome = plain("interrupted", "bold yellow")
    elif diagnosis.findings:
        outcome = plain(counted(len(diagnosis.findings), "finding"), "bold red")
    elif diagnosis.unchecked:
        outcome = plain("not fully examined", "bold yellow")
    else:
        outcome = plain("clean", "bold green")
    facts = f"  {diagnosis.file}  {counted(len(diagnosis.checked), 'check')} ran"
    if (report := diagnosis.report) is not None:
        facts += f"; replay: {report.verdict}"
        if report.divergence is not None:
            facts += f" at tick {report.divergence.tick:,}"
    return outcome + plain(facts)
