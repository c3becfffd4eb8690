"""Finds the state after a tick, in a child process."""

import json
import warnings
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from tickreel.errors import ProgramWarning
from tickreel.native.process import run_in_child
from tickreel.programs.finding import find_program
from tickreel.programs.loading import load_programs
from tickreel.reel.reader import ReelFile
from tickreel.replay.seeking import RESTORE_WARNING, Seeker
from tickreel.sim.values import decode
from tickreel.sim.values.json_form import to_json_form


def state_as_json(reel: Path, tick: int | None, specs: Sequence[str], any_revision: bool) -> str:
    """Without a tick, it gives the last state."""
    return run_in_child(partial(_state, reel.absolute(), tick, specs, any_revision))


def _state(path: Path, tick: int | None, specs: Sequence[str], any_revision: bool) -> str:
    programs = load_programs(specs, [path])
    with ReelFile(path) as reel:
        seeker = Seeker(reel, find_program(reel.header, programs, any_revision=any_revision))
        state = decode(seeker.shown(reel.last_tick if tick is None else tick))
    if seeker.restore_is_incomplete:
        warnings.warn(RESTORE_WARNING, ProgramWarning, stacklevel=1)
    return json.dumps(to_json_form(state), indent=2)
