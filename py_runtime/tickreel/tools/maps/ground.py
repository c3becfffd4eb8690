"""Where on a map a traveler can walk, and where one arrives if the map does not say."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise

from tickreel.errors import UsageError
from tickreel.room.world.format import Cell
from tickreel.tiled import MapObject, TiledMap, TileLayer
from tickreel.tools.maps.cast import KINDS
from tickreel.tools.maps.properties import Properties, is_on

_OPEN, _WALL = b".#"
_WALL_NAMES = ("wall", "walls", "collision", "collisions")
_WALL_SWITCHES = ("wall", "solid", "collides")

Point = tuple[float, float]
# A row, and the first and last column of some open tiles in it.
Run = tuple[int, int, int]


class Ground:
    def __init__(self, map: TiledMap) -> None:
        self._map = map
        self._cells = bytearray([_OPEN]) * (map.columns * map.rows)
        for layer in map.layers:
            self._add_layer(layer)
        for each in map.objects:
            if _is_wall_object(each):
                self._set(_covered_by(each, map), _WALL)

    def open(self, cells: Iterable[Cell]) -> None:
        self._set(cells, _OPEN)

    def rows(self) -> list[str]:
        text, columns = self._cells.decode(), self._map.columns
        return [text[start : start + columns] for start in range(0, len(text), columns)]

    def spawn(self, taken: Iterable[Cell]) -> Cell:
        """In the largest open stretch, as near to the middle as can be."""
        before = self._cells.copy()
        self._set(taken, _WALL)
        runs = _largest_region(self.rows())
        self._cells = before
        if not runs:
            raise UsageError(
                f"{self._map.path}: every tile is a wall; add a spawn, or open ground."
            )
        middle = self._map.columns // 2, self._map.rows // 2
        nearest = ((min(max(middle[0], first), last), y) for y, first, last in runs)
        return min(nearest, key=lambda cell: math.dist(cell, middle))

    def _set(self, cells: Iterable[Cell], letter: int) -> None:
        columns, rows = self._map.columns, self._map.rows
        for x, y in cells:
            if 0 <= x < columns and 0 <= y < rows:
                self._cells[y * columns + x] = letter

    def _add_layer(self, layer: TileLayer) -> None:
        """A later layer can open what an earlier one closed, as a bridge does."""
        of_layer = _letter_for(layer.kind or layer.name, layer.properties)
        if of_layer is None and not layer.visible:
            return
        letters = {gid: self._letter_of_tile(gid, of_layer) for gid in set(layer.gids) - {0}}
        if not any(letters.values()):
            return
        columns, rows = self._map.columns, self._map.rows
        across, down = (math.floor(shift + 0.5) for shift in layer.offset)
        for index, letter in enumerate(map(letters.get, layer.gids)):
            if letter:
                x, y = index % columns + across, index // columns + down
                if 0 <= x < columns and 0 <= y < rows:
                    self._cells[y * columns + x] = letter

    def _letter_of_tile(self, gid: int, of_layer: int | None) -> int | None:
        tile = self._map.tile(gid)
        own = _letter_for(tile.kind, tile.properties)
        return of_layer or own or (_WALL if tile.has_collision else None)


def _letter_for(kind: str, properties: Properties) -> int | None:
    if is_on(properties.get("walkable")):
        return _OPEN
    is_wall = kind.strip().lower() in _WALL_NAMES
    return _WALL if is_wall or any(is_on(properties.get(name)) for name in _WALL_SWITCHES) else None


def _is_wall_object(each: MapObject) -> bool:
    if each.kind.strip().lower() in KINDS:
        return False  # the room knows how solid it is
    of_layer = _letter_for(each.layer_kind or each.layer_name, each.layer_properties)
    return (_letter_for(each.kind, each.properties) or of_layer) == _WALL


def _covered_by(each: MapObject, map: TiledMap) -> Iterable[Cell]:
    """The tiles whose middles it holds. A line or a thin shape takes those that it crosses."""
    outline = list(each.outline)
    if each.shape != "polyline":
        outline.append(outline[0])
        if inside := list(_filled(outline, map)):
            return inside
    return [cell for start, end in pairwise(outline) for cell in _crossed(start, end, map)]


def _filled(outline: list[Point], map: TiledMap) -> Iterator[Cell]:
    heights = [y for _, y in outline]
    for y in range(max(0, math.ceil(min(heights))), min(map.rows, math.ceil(max(heights)))):
        crossings = sorted(
            x1 + (y - y1) * (x2 - x1) / (y2 - y1)
            for (x1, y1), (x2, y2) in pairwise(outline)
            if (y1 <= y) != (y2 <= y)
        )
        for left, right in zip(crossings[::2], crossings[1::2], strict=True):
            yield from (
                (x, y) for x in range(max(0, math.ceil(left)), min(map.columns, math.ceil(right)))
            )


def _crossed(start: Point, end: Point, map: TiledMap) -> Iterator[Cell]:
    steps = min(math.ceil(2 * math.dist(start, end)) or 1, 4 * (map.columns + map.rows))
    for step in range(steps + 1):
        x, y = (
            first + (last - first) * step / steps for first, last in zip(start, end, strict=True)
        )
        yield math.floor(x + 0.5), math.floor(y + 0.5)


def _largest_region(rows: list[str]) -> list[Run]:
    """Joins runs of open tiles with those that they touch in the row above."""
    runs: list[Run] = []
    parents: list[int] = []

    def root_of(number: int) -> int:
        while parents[number] != number:
            parents[number] = parents[parents[number]]
            number = parents[number]
        return number

    above = 0
    for y, row in enumerate(rows):
        row_start = len(runs)
        for match in re.finditer(r"\.+", row):
            first, last = match.start(), match.end() - 1
            parents.append(len(runs))
            runs.append((y, first, last))
            while above < row_start and runs[above][1] <= last:
                if runs[above][2] >= first:
                    parents[root_of(above)] = root_of(len(runs) - 1)
                if runs[above][2] > last:
                    break  # it may touch the next run too
                above += 1
        above = row_start
    sizes = Counter[int]()
    for number, (_, first, last) in enumerate(runs):
        sizes[root_of(number)] += last - first + 1
    largest = max(sizes, key=sizes.__getitem__, default=None)
    return [run for number, run in enumerate(runs) if root_of(number) == largest]
