import json
from typing import Annotated

import typer

from tickreel.cli.common import AnyRevision, Programs, Reel
from tickreel.cli.terminal import print_line, reserve_stdout, warn
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.replay.seeking import RESTORE_WARNING, Seeker
from tickreel.sim.values import decode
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
    with ReelFile(path) as reel:
        seeker = Seeker(reel, find_program(reel.header, programs, any_revision=any_revision))
        state = decode(seeker.covered_state(reel.last_tick if tick is None else tick))
    if seeker.restore_is_incomplete:
        warn(RESTORE_WARNING)
    print_line(json.dumps(to_json_form(state), indent=2), stdout)
