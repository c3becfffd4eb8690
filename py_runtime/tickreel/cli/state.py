from typing import Annotated

import typer

from tickreel.cli.common import AnyRevision, Programs, Reel
from tickreel.cli.terminal import print_line
from tickreel.native.state import state_as_json

EXAMPLES = (
    "tickreel state town.reel --tick 250",
    "tickreel state run.reel --tick 250 --program game.py:Game",
)


def run(
    path: Reel,
    tick: Annotated[
        int | None, typer.Option(metavar="N", help="The tick; by default the last.")
    ] = None,
    program: Programs = None,
    any_revision: AnyRevision = False,
) -> None:
    """Print the state after a tick as JSON."""
    print_line(state_as_json(path, tick, program or (), any_revision))
