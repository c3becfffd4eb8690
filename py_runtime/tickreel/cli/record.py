import contextlib
import importlib
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import Replace, check_output
from tickreel.cli.terminal import err, is_watched, out, plain
from tickreel.cli.verdicts import check_with_progress, print_report
from tickreel.errors import UsageError
from tickreel.reel.limits import MAX_TICKS
from tickreel.samples import SAMPLES
from tickreel.tools.checking import Settings

EXAMPLES = (
    "tickreel record courier -o town.reel",
    "tickreel record courier -o rush.reel --ticks 9000 --bots 8 --seed 3",
)
_NAMES = ", ".join(SAMPLES)


def run(
    name: Annotated[str, typer.Argument(metavar="SAMPLE", help=f"One of: {_NAMES}.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="REEL", help="The new reel.")],
    ticks: Annotated[
        int | None, typer.Option(min=1, max=MAX_TICKS, metavar="N", help="How long.")
    ] = None,
    bots: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="How many take part.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives another run.")] = 0,
    replace: Replace = False,
) -> None:
    """Record a bundled sample. The reel is verified before it takes its name."""
    sample = SAMPLES.get(name)
    if sample is None:
        raise UsageError(
            f"There is no sample {name!r}; choose one of: {_NAMES}. "
            "Record your own program with tickreel.record() in Python."
        )
    check_output(output, replace=replace)
    with tempfile.TemporaryDirectory(dir=output.parent, prefix=".recording-") as folder:
        draft = Path(folder, output.name)
        with err.status("Recording", spinner="line") if is_watched() else contextlib.nullcontext():
            importlib.import_module(sample.driver).record(draft, ticks=ticks, bots=bots, seed=seed)
        settings = Settings([sample.program], fresh=True)  # nothing left over from recording
        [report] = check_with_progress([draft], settings, lambda *_: None)
        if report.verdict == "verified":
            check_output(output, replace=replace)
            draft.replace(output)
    print_report(output, report)
    if report.verdict != "verified":
        out.print(plain(f"Nothing was written to {output}."))
    raise typer.Exit(report.exit_code())
