from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import (
    AnyRevision,
    Data,
    Packages,
    Programs,
    Reel,
    Replace,
    check_output,
)
from tickreel.cli.packed import print_packed
from tickreel.cli.terminal import out, plain, running_programs, warn
from tickreel.native.export import export
from tickreel.native.packing.site import Packed
from tickreel.programs.loading import load_programs
from tickreel.sim.values.text import counted

EXAMPLES = (
    "tickreel export run.reel -o run.html --program game.py:Game",
    "tickreel export run.reel -o run.html --program model.py:Model --native",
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
            help="A page (.html), every record (.jsonl) or the actors' tracks (.csv).",
        ),
    ],
    program: Programs = None,
    package: Packages = None,
    data: Data = None,
    native: Annotated[
        bool, typer.Option("--native", help="Check here, and put the film into the page.")
    ] = False,
    any_revision: AnyRevision = False,
    replace: Replace = False,
) -> None:
    """Write a reel as one page to send, or for other tools to read."""
    check_output(output, replace=replace)
    with running_programs():
        paths = path.absolute(), output.absolute()
        data = [each.absolute() for each in data or ()]
        programs = load_programs(program or ())
        exported = export(
            *paths,
            programs=programs,
            packages=package or (),
            data=data,
            native=native,
            any_revision=any_revision,
            replace=replace,
        )
    print_packed(Packed(exported.packages, exported.files))
    if exported.warning is not None:
        warn(exported.warning)
    size = counted(output.stat().st_size, "byte")
    out.print(plain(f"Wrote {output}: {exported.contents}, {size}."))
