from pathlib import Path
from typing import Annotated

import typer

from tickreel.cli.common import AnyRevision, Programs, Reel, Replace, check_output
from tickreel.cli.terminal import out, plain
from tickreel.native.cut import cut_in_child
from tickreel.reel.reader import ReelFile
from tickreel.sim.values.text import counted

EXAMPLES = (
    "tickreel cut town.reel --from 900 --to 1200 -o bridge.reel",
    "tickreel cut cart.reel --episode 12 -o best.reel",
    "tickreel cut crash.reel --from 52000 -o ending.reel --program game.py:Game",
)
LEAD_IN = (
    "It also holds the earlier inputs and results as a lead-in, because the program cannot "
    "be restored at its first tick."
)


def run(
    path: Reel,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="OUT", help="The new reel.")],
    start: Annotated[
        int | None,
        typer.Option("--from", metavar="A", help="The first state; by default the reel's."),
    ] = None,
    end: Annotated[
        int | None, typer.Option("--to", metavar="B", help="The last tick; by default the reel's.")
    ] = None,
    episode: Annotated[
        int | None,
        typer.Option(metavar="N", help="Keep this episode, counted from 1, in place of ticks."),
    ] = None,
    program: Programs = None,
    any_revision: AnyRevision = False,
    replace: Replace = False,
) -> None:
    """Write a shorter reel that verifies by itself."""
    check_output(output, replace=replace)
    cut_in_child(
        path,
        output,
        (start, end),
        program or (),
        episode=episode,
        any_revision=any_revision,
        replace=replace,
    )
    with ReelFile(output) as reel:
        ticks = f"ticks {reel.baseline.tick:,} to {reel.last_tick:,}"
        out.print(plain(f"Wrote {output}: {ticks}, {counted(reel.size, 'byte')}."))
        if reel.has_lead_in:
            out.print(plain(LEAD_IN))
