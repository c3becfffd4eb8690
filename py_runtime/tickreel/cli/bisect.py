import json
from typing import Annotated

import typer
from rich.text import Text

from tickreel.cli.common import AsJson, Details, Programs, Reel
from tickreel.cli.terminal import err, out, plain, print_line
from tickreel.cli.verdicts import print_comparison
from tickreel.native.bisect import Bisection, bisect
from tickreel.native.bisect.trials import Trial
from tickreel.programs.loading import likely_specs
from tickreel.sim.credentials import blank
from tickreel.sim.values.text import counted

EXAMPLES = (
    "tickreel bisect run.reel --good v1.2 --program game.py:Game",
    "tickreel bisect game.reel --good HEAD~30 --bad main --program game.py --ignore-picture",
)
_COLORS = {"good": "green", "bad": "red", "skipped": "yellow"}


def run(
    reel: Reel,
    good: Annotated[
        str, typer.Option(metavar="COMMIT", help="A commit that gives the recorded run.")
    ],
    bad: Annotated[
        str | None,
        typer.Option(
            metavar="COMMIT",
            help="A later one that does not. The default is HEAD with your uncommitted work.",
        ),
    ] = None,
    program: Programs = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH", help="A field that is not compared. May be repeated."),
    ] = None,
    ignore_picture: Annotated[
        bool, typer.Option("--ignore-picture", help="Do not count a change of an app's screen.")
    ] = False,
    as_json: AsJson = False,
    details: Details = False,
) -> None:
    """Find the git commit that changed a reel's run. Exits with 0 if it names one."""
    found = bisect(
        reel,
        likely_specs(program or (), reel),
        good,
        bad,
        ignore=ignore or (),
        ignore_picture=ignore_picture,
        on_trial=_print_trial,
    )
    if as_json:
        print_line(json.dumps(found.to_dict(details=details)))
    else:
        _print_bisection(found, details=details)
    raise typer.Exit(found.exit_code())


def _print_trial(trial: Trial, left: int | None) -> None:
    facts = [blank(trial.why).rstrip("."), f"{counted(left, 'candidate')} left" if left else ""]
    said = "; ".join(filter(None, facts))
    word = Text(f"{trial.judgement:<7}", _COLORS[trial.judgement])
    parts = word, plain(trial.commit.title), plain(said and f"({said})", "dim")
    err.print(Text("  ").join(part for part in parts if part))


def _print_bisection(found: Bisection, *, details: bool) -> None:
    out.print(plain(found.message, "bold"))
    for commit in found.candidates if len(found.candidates) > 1 else ():
        out.print(plain(f"  {commit.title}"))
    if found.comparison is not None and found.last_good is not None:
        out.print(plain(f"Old is {found.last_good.name}, and new is {found.candidates[-1].name}."))
        print_comparison(found.comparison, details=details)
