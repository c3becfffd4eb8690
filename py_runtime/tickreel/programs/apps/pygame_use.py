"""Tells a pygame app, which only the local Python can replay."""

from tickreel.programs.source import imports_of
from tickreel.sim.program import Program

_PYGAME = {"pygame", "pgzero", "pgzrun"}


def is_pygame_app(program: Program) -> bool:
    if program.kind != "app" or program.source is None:
        return False
    imports = (each for file in program.source.files for each in imports_of(file, nested=True))
    return any(not level and parts[0] in _PYGAME for level, parts in imports)
