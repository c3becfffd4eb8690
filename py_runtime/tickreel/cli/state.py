import contextlib
import json
import sys
import warnings
from typing import Annotated

import typer

from tickreel.cli.common import AnyRevision, Programs, Reel, err, load_programs, plain
from tickreel.errors import RestoreWarning
from tickreel.replay import seeking
from tickreel.sim.values.json_form import to_json_form

EXAMPLES = (
    "tickreel state town.reel --tick 250",
    "tickreel state run.reel --tick 250 --program game.py:Game",
)


def run(
    path: Reel,
    tick: Annotated[int | None, typer.Option(help="The tick; by default the last.")] = None,
    program: Programs = None,
    any_revision: AnyRevision = False,
) -> None:
    """Print the state after a tick as JSON."""
    programs = load_programs(program)
    with (
        contextlib.redirect_stdout(sys.stderr),  # what a program prints is not part of the JSON
        warnings.catch_warnings(record=True, action="always", category=RestoreWarning) as warned,
        seeking.open(path, programs=programs, any_revision=any_revision) as replay,
    ):
        state = replay.state(replay.last_tick if tick is None else tick)
    for warning in warned:
        err.print(plain(f"Warning: {warning.message}", "yellow"))
    print(json.dumps(to_json_form(state), indent=2))
