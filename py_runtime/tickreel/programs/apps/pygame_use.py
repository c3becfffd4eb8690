"""Tells a pygame app, which only the local Python can replay."""

import contextlib
from collections.abc import Iterable
from itertools import islice

from tickreel.errors import TickreelError
from tickreel.programs.apps.pygame_zero import needs_runner
from tickreel.programs.source import imports_of
from tickreel.reel.reader import ReelFile
from tickreel.reel.slices import Location
from tickreel.reel.ticks import Walk
from tickreel.sim.program import Program

_PYGAME = {"pygame", "pgzero", "pgzrun"}
_TICKS_TO_A_FRAME = 500


def is_pygame_app(program: Program, reels: Iterable[Location] = ()) -> bool:
    """Its `reels` tell if only a library of the app imports pygame."""
    if program.kind != "app" or program.source is None:
        return False
    imports = (each for file in program.source.files for each in imports_of(file, nested=True))
    is_imported = any(not level and parts[0] in _PYGAME for level, parts in imports)
    is_imported = is_imported or needs_runner(program.source.main.read_bytes())
    return is_imported or any(map(_has_screen, reels))


def _has_screen(location: Location) -> bool:
    with contextlib.suppress(TickreelError), ReelFile(location) as reel:  # replay will say so
        ticks = islice(Walk(reel, reel.baseline.tick), _TICKS_TO_A_FRAME)
        return any(tick.screen is not None for tick in ticks)
    return False
