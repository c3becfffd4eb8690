import shlex
import warnings
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import Operator, Replace, check_output
from tickreel.cli.terminal import out, plain, spinner
from tickreel.cli.verdicts import check_with_progress, print_report
from tickreel.cli.worlds import load_operator, naming
from tickreel.errors import ProgramWarning, UsageError
from tickreel.native.process import run_in_child
from tickreel.native.verify import VerifyOptions
from tickreel.programs.loading import split_spec
from tickreel.reel.drafts import draft_for, publish
from tickreel.reel.limits import MAX_TICKS
from tickreel.samples import SAMPLES, driver_of

EXAMPLES = (
    "tickreel record garden -o garden.reel",
    "tickreel record courier -o rush.reel --ticks 9000 --bots 8 --seed 3",
    "tickreel record world.json -o bots.reel --bots 4 --operator mine.py",
)
_NAMES = ", ".join(SAMPLES)


def _unless_program(name: str) -> str:
    if split_spec(name)[0].endswith(".py"):
        command = shlex.join(["tickreel", "run", split_spec(name)[0]])
        raise UsageError(
            f"This command records samples and worlds. Record a program of your own with "
            f"`{command}`, or a class with tickreel.record() in Python."
        )
    return name


def run(
    name: Annotated[
        str,
        typer.Argument(
            metavar="SAMPLE_OR_WORLD",
            help=f"A world file, or one of: {_NAMES}.",
            callback=_unless_program,  # before a missing option is complained of
        ),
    ],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="REEL", help="The new reel.")],
    ticks: Annotated[
        int | None, typer.Option(min=1, max=MAX_TICKS, metavar="N", help="How long.")
    ] = None,
    bots: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many bots take part.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives another run.")] = 0,
    operator: Operator = None,
    replace: Replace = False,
) -> None:
    """Record a bundled sample, or bots in a world. It is verified before it takes its name."""
    if name in SAMPLES and operator is not None:
        raise UsageError(f"The sample {name} has its own operator; drop --operator.")
    if name not in SAMPLES and not Path(name).exists():
        raise UsageError(
            f"There is no sample or world {name!r}; name a world file, or one of: {_NAMES}."
        )
    check_output(output, replace=replace)
    with draft_for(output, None, replace=replace) as draft:
        with spinner("Recording"):
            if name in SAMPLES:
                driver_of(name).record(draft, ticks=ticks, bots=bots, seed=seed)
            else:
                run_in_child(partial(_record_world, Path(name), draft, operator, ticks, bots, seed))
        # In a fresh process, nothing is left over from recording.
        options = VerifyOptions([operator] if operator else [], fresh=True)
        [report] = check_with_progress([draft], options, lambda *_: None)
        if report.verdict == "verified":
            check_output(output, replace=replace)
            publish(draft, output, replace=replace)
    print_report(output, report)
    if report.verdict != "verified":
        out.print(plain(f"Nothing was written to {output}."))
    raise typer.Exit(report.exit_code())


def _record_world(
    world: Path, draft: Path, operator: str | None, ticks: int | None, bots: int | None, seed: int
) -> None:
    from tickreel.room.setup import BOTS, TICKS, record_room, set_up

    with naming(world):
        setup = set_up(world, load_operator(operator))
        notes = record_room(draft, setup, ticks=ticks or TICKS, bots=bots or BOTS, seed=seed)
    for warning in notes:
        warnings.warn(warning, ProgramWarning, stacklevel=1)
