"""Which tiles a shape takes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from tickreel.room.world.format import Cell
from tickreel.tiled.bounds import Point


def tiles_under(outline: Sequence[Point], columns: range, rows: range) -> Iterator[Cell]:
    """Those whose middles it holds, and where it passes between two middles, the nearer tile.

    So a wall of any thinness has no gap, and a thick one does not grow. A tile may come twice.
    """
    closed = [*outline, outline[0]]
    turned = [(y, x) for x, y in closed]
    along_columns = ((x, y) for y, x in _along_rows(turned, rows, columns))
    cells = chain(_along_rows(closed, columns, rows), along_columns)
    x, y = (nearest((min(along) + max(along)) / 2) for along in zip(*outline, strict=True))
    return chain([next(cells, (x, y))], cells)


def nearest(position: float) -> int:
    return math.floor(position + 0.5)


def _along_rows(closed: list[Point], columns: range, rows: range) -> Iterator[Cell]:
    crossings: dict[int, list[float]] = defaultdict(list)
    for (x1, y1), (x2, y2) in pairwise(closed):
        first, stop = math.ceil(min(y1, y2)), math.ceil(max(y1, y2))
        for y in range(max(first, rows.start), min(stop, rows.stop)):
            crossings[y].append(x1 + (y - y1) * (x2 - x1) / (y2 - y1))
    for y, found in crossings.items():
        found.sort()
        for left, right in zip(found[::2], found[1::2], strict=True):
            first, stop = math.ceil(left), math.ceil(right)
            if first == stop:
                yield nearest((left + right) / 2), y
            for x in range(max(first, columns.start), min(stop, columns.stop)):
                yield x, y
