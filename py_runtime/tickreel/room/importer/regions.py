"""The stretches of open ground that hang together."""

import math
import re
from bisect import bisect_right
from collections import Counter

from tickreel.room.world.format import Cell


class Regions:
    """The connected stretches of open ground, joined row by row from runs of open tiles."""

    def __init__(self, rows: list[str]) -> None:
        # A row, and the first and last column of a run in it.
        self._runs: list[tuple[int, int, int]] = []
        self._parents: list[int] = []
        above = 0
        for y, row in enumerate(rows):
            row_start = len(self._runs)
            for match in re.finditer(r"\.+", row):
                above = self._add(y, match.start(), match.end() - 1, above, row_start)
            above = row_start

    def region_at(self, x: int, y: int) -> int | None:
        number = bisect_right(self._runs, (y, x, math.inf)) - 1
        row, _, last = self._runs[number] if number >= 0 else (None, 0, 0)
        return self._root_of(number) if row == y and x <= last else None

    def cell_in_largest(self, near: Cell) -> Cell | None:
        sizes = Counter[int]()
        for number, (_, first, last) in enumerate(self._runs):
            sizes[self._root_of(number)] += last - first + 1
        largest = max(sizes, key=sizes.__getitem__, default=None)
        runs = (run for number, run in enumerate(self._runs) if self._root_of(number) == largest)
        nearest = ((min(max(near[0], first), last), y) for y, first, last in runs)
        return min(nearest, key=lambda cell: math.dist(cell, near), default=None)

    def _add(self, y: int, first: int, last: int, above: int, row_start: int) -> int:
        """Gives the first run of the row above that the next one may still touch."""
        runs, own = self._runs, len(self._runs)
        self._parents.append(own)
        runs.append((y, first, last))
        while above < row_start and runs[above][1] <= last:
            if runs[above][2] >= first:
                self._parents[self._root_of(above)] = self._root_of(own)
            if runs[above][2] > last:
                break
            above += 1
        return above

    def _root_of(self, number: int) -> int:
        parents = self._parents
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number
