"""Converts the many objects of one container, looking at each attribute of them all at once.

That takes a third of the time, and gives the same bytes as converting one after another.
"""

from collections import deque
from collections.abc import Sequence
from itertools import compress, repeat
from operator import is_
from typing import Any

from tickreel.sim.values.conversion import UNREADABLE, Conversion, Trail, is_plain
from tickreel.sim.values.objects import Layout

FEWEST = 8
_MOST_CLASSES = 16
# An object's place in the batch, its layout, its attributes, and those that are left to convert.
_Rest = tuple[int, Layout | None, Sequence[Any], list[int]]


class ObjectBatch:
    """The objects in one container, with a row for each."""

    def __init__(self, keys: list[Any], values: Sequence[Any], trail: Trail) -> None:
        self.rows: list[Any] = [[] for _ in values]
        self._keys, self._values, self._trail = keys, values, trail

    def fill(self, conversion: Conversion, depth: int) -> list[Any]:
        values, places = self._values, range(len(self._values))
        kinds = [*map(type, values)]
        rests: list[_Rest] = []
        if len(classes := set(kinds)) == 1 or len(classes) > _MOST_CLASSES:
            rests += self._fill_alike(conversion, places, values, self.rows, depth)
        else:
            for kind in classes:
                chosen = [*map(is_, kinds, repeat(kind))]
                alike = ([*compress(each, chosen)] for each in (places, values, self.rows))
                rests += self._fill_alike(conversion, next(alike), next(alike), next(alike), depth)
            rests.sort()

        # The order of these decides where the objects stand that they lead to.
        for place, layout, attributes, indexes in rests:
            row, trail = self.rows[place], (self._trail, self._keys[place], None)
            if layout is not None:
                conversion.convert_attributes(row, layout, attributes, indexes, trail, depth)
            elif reader := conversion.readers[kinds[place]]:
                conversion.fill(row, values[place], reader, trail, depth)
        return self.rows

    def _fill_alike(
        self,
        conversion: Conversion,
        places: Sequence[int],
        values: Sequence[Any],
        rows: list[Any],
        depth: int,
    ) -> list[_Rest]:
        if (read := self._read(conversion, values)) is None:
            return [(place, None, (), []) for place in places]
        layout, attributes = read
        columns = [_ready(conversion, each, depth) for each in zip(*attributes, strict=True)]
        cells = zip(repeat(layout.tag), repeat(None), *[each or repeat(None) for each in columns])
        deque(map(list.extend, rows, cells), maxlen=0)
        if not (unready := [index for index, column in enumerate(columns) if column is None]):
            return []
        return list(zip(places, repeat(layout), attributes, repeat(unready)))

    def _read(self, conversion: Conversion, values: Sequence[Any]) -> Any:
        reader, skipped = conversion.readers[type(values[0])], conversion.skipped
        if reader is None or reader.paths or len(values) < FEWEST or len({*map(type, values)}) > 1:
            return None
        if skipped and not skipped.keys().isdisjoint(map(id, values)):
            return None
        try:
            read = reader.read_alike(values)
        except UNREADABLE:
            return None
        if read is not None:
            conversion.reading.note(values[0], reader, read[0], (self._trail, None, None))
        return read


def _ready(conversion: Conversion, column: tuple[Any, ...], depth: int) -> Any:
    """One attribute of many objects, converted, if the order of that makes no difference."""
    first = column[0]
    if all(map(is_, column, repeat(first))) and (reference := conversion.known(first)):
        return repeat(reference)
    kinds = set(map(type, column))
    has_identity = conversion.reading.shares_containers and (list in kinds or dict in kinds)
    return column if not has_identity and is_plain(column, depth, kinds) else None
