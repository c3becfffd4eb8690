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
    print_packed,
)
from tickreel.cli.terminal import out, plain, spinner, warn
from tickreel.native.export import export_in_child
from tickreel.native.export.formats import CHOICES
from tickreel.native.export.request import ExportOptions
from tickreel.sim.values.text import counted

EXAMPLES = (
    "tickreel export game.reel --program game.py",
    "tickreel export run.reel -o run.html --program model.py:Model --native",
    "tickreel export game.reel -o bug.webm --program game.py --from 300 --to 600",
    "tickreel export town.reel -o town.jsonl",
    "tickreel export run.reel -o tracks.csv --program game.py:Game",
)


def run(
    path: Reel,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="OUT", help=f"End it in {CHOICES}. The default is REEL.html."
        ),
    ] = None,
    program: Programs = None,
    package: Packages = None,
    data: Data = None,
    native: Annotated[
        bool, typer.Option("--native", help="Check here, and put the film into the page.")
    ] = False,
    tick: Annotated[
        int | None, typer.Option(metavar="TICK", help="The tick of a still. By default the last.")
    ] = None,
    start: Annotated[
        int | None, typer.Option("--from", metavar="TICK", help="The first tick of a video.")
    ] = None,
    end: Annotated[
        int | None, typer.Option("--to", metavar="TICK", help="The last tick of a video.")
    ] = None,
    any_revision: AnyRevision = False,
    replace: Replace = False,
) -> None:
    """Write a reel as a page or a video to send, or for other tools to read."""
    output = output or Path(f"{path.absolute().stem.removesuffix('.reel')}.html")
    check_output(output, replace=replace)
    options = ExportOptions(
        package or (),
        [each.absolute() for each in data or ()],
        native,
        any_revision,
        tick,
        start,
        end,
    )
    with spinner("Exporting"):
        exported = export_in_child(path, output, program or (), options, replace=replace)
    print_packed(exported)
    if exported.warning is not None:
        warn(exported.warning)
    size = counted(output.stat().st_size, "byte")
    out.print(plain(f"Wrote {output}: {exported.contents}, {size}."))
    if exported.is_flawed:
        raise typer.Exit(1)
