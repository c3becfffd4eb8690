"""Tells which index of a program's 2-D array is x."""

import contextlib
import re
from functools import lru_cache

from tickreel.drawing.automatic.findings import Field
from tickreel.drawing.automatic.reading import number_of
from tickreel.sim.program import Program

# In `grid[pos]`, the first index is the position's first coordinate, which the map takes for x.
_X_INDEX = re.compile(r"(\b|_)([a-z]?x\d?|col|column|pos|position|positions)\b(?!\.y|\[(:, *)?1)")
_Y_INDEX = re.compile(r"(\b|_)([a-z]?y\d?|row)\b|pos(itions?)?\[(:, *)?1")


def is_x_first(field: Field, fields: list[Field], program: Program) -> bool:
    """By how the source indexes it or another of its shape, or else by a `width` and `height`."""
    for alike in (field, *(other for other in fields if other.shape == field.shape)):
        if alike.x_first is not None:
            return alike.x_first
        if votes := _votes_for_x(program, alike.name):
            return votes > 0
    sides = tuple(number_of(field.beside.get(name)) for name in ("width", "height"))
    return sides[0] != sides[1] and sides == field.shape


@lru_cache(maxsize=256)
def _votes_for_x(program: Program, name: str) -> int:
    first_index = re.compile(rf"\b_?{re.escape(name)}\[((?:[^\[\],\n]|\[[^\[\]\n]*\])+)")
    votes = 0
    for file in program.source.files if program.source else ():
        with contextlib.suppress(OSError):
            for index in first_index.findall(file.read_text("utf-8", "replace")):
                votes += bool(_X_INDEX.search(index)) - bool(_Y_INDEX.search(index))
    return votes
