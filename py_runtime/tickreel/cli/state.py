import json
import warnings
from typing import Annotated

import typer

from tickreel.cli.common import AnyRevision, Programs, Reel
from tickreel.cli.terminal import print_line, reserve_stdout, warn
from tickreel.errors import RestoreWarning
from tickreel.replay import seeking
from tickreel.replay.loading import load_programs
from tickreel.sim.values.json_form import to_json_form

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
    stdout = reserve_stdout()
    path = path.absolute()  # a program may go to another folder
    programs = load_programs(program or ())
    with (
        warnings.catch_warnings(record=True, action="always", category=RestoreWarning) as warned,
        seeking.open(path, programs=programs, any_revision=any_revision) as replay,
    ):
        state = replay.state(replay.last_tick if tick is None else tick)
    for warning in warned:
        warn(str(warning.message))
    print_line(json.dumps(to_json_form(state), indent=2), stdout)
