from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import AnyRevision, Programs, Reel, Replace, check_output
from tickreel.cli.terminal import err, out, plain, running_programs
from tickreel.replay.loading import load_programs
from tickreel.sim.values.text import counted
from tickreel.tools.export import export

EXAMPLES = (
    "tickreel export town.reel -o town.jsonl",
    "tickreel export run.reel -o tracks.csv --program game.py:Game",
)


def run(
    path: Reel,
    output: Annotated[
        Path,
        typer.Option(
            "-o",
            "--output",
            metavar="OUT",
            help="A .jsonl file for every record, or a .csv file for the actors' tracks.",
        ),
    ],
    program: Programs = None,
    any_revision: AnyRevision = False,
    replace: Replace = False,
) -> None:
    """Write a reel in a format that other tools read."""
    check_output(output, replace=replace)
    with running_programs():
        paths = path.absolute(), output.absolute()
        programs = load_programs(program or ())
        exported = export(*paths, programs=programs, any_revision=any_revision, replace=replace)
    if exported.warning is not None:
        err.print(plain(f"Warning: {exported.warning}", "yellow"))
    size = counted(output.stat().st_size, "byte")
    out.print(plain(f"Wrote {output}: {exported.contents}, {size}."))
