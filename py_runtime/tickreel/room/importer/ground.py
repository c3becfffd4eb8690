"""Where on a map a traveler can walk, and where one arrives if the map does not say."""

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, filterfalse

from tickreel.errors import UsageError
from tickreel.room.importer.entries import kind_of
from tickreel.room.importer.properties import Properties, is_on, lowered
from tickreel.room.importer.shapes import nearest, tiles_under
from tickreel.room.world.format import Cell
from tickreel.tiled import MapObject, TiledMap, TileLayer
from tickreel.tiled.bounds import Point
from tickreel.tiled.tilesets import ID_BITS

_OPEN, _WALL = b".#"
_WALL_NAMES = ("wall", "walls", "collision", "collisions")
_WALL_SWITCHES = ("wall", "solid", "collides")
_TERRAINS = dict(zip(("water", "pit", "ledge"), b"~O^", strict=True))
_DRY = str.maketrans("~O^", "...")
_NEITHER = 0  # said outright not to be a wall, which opens nothing
_AROUND = range(-64, 65)  # how far a tile's shapes may reach from its cell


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


class Ground:
    """A map's terrain, as bytes: a set of a large map's cells would take gigabytes."""

    def __init__(self, map: TiledMap) -> None:
        self._map = map
        self._cells = bytearray([_OPEN]) * (map.columns * map.rows)
        self._bridged = bytearray(len(self._cells))
        for layer in map.layers:
            self._add_layer(layer)
        # The room itself knows how solid an object with a class is.
        plain = [(each, _letter_of_object(each)) for each in map.objects if not kind_of(each)]
        for each, letter in plain:
            if letter == _WALL:
                cells = self._cells_of(each.footprint or [_outline_of(each)])
                self._set(cells if each.piece else filterfalse(self._is_bridged, cells), _WALL)
        for each, letter in plain:
            if letter and letter != _WALL:
                self._set(self._cells_of([_outline_of(each)]), letter)

    def open(self, cells: Iterable[Cell]) -> None:
        """Takes their walls away."""
        columns = self._map.columns
        self._set([(x, y) for x, y in cells if self._cells[y * columns + x] == _WALL], _OPEN)

    def rows(self) -> list[str]:
        text, columns = self._cells.decode(), self._map.columns
        return [text[start : start + columns] for start in range(0, len(text), columns)]

    def regions_without(self, taken: Iterable[Cell], *, on_foot: bool = False) -> Regions:
        """Unless `on_foot`, there may be a way across water, a pit or a ledge."""
        before = self._cells.copy()
        self._set(taken, _WALL)
        rows, self._cells = self.rows(), before
        return Regions(rows if on_foot else [row.translate(_DRY) for row in rows])

    def spawn(self, taken: list[Cell]) -> Cell:
        """Near the middle of the largest open stretch. Ground with a tile on it comes first."""
        columns, middle = self._map.columns, (self._map.columns // 2, self._map.rows // 2)
        painted = zip(*(layer.gids for layer in self._map.layers if layer.visible), strict=True)
        bare = ((at % columns, at // columns) for at, gids in enumerate(painted) if not any(gids))
        for left_out in (chain(taken, bare), taken):
            if cell := self.regions_without(left_out, on_foot=True).cell_in_largest(middle):
                return cell
        raise UsageError(f"{self._map.path}: every tile is a wall; add a spawn, or open ground.")

    def _cells_of(self, outlines: list[list[Point]]) -> Iterator[Cell]:
        sides = range(self._map.columns), range(self._map.rows)
        return (cell for outline in outlines for cell in tiles_under(outline, *sides))

    def _is_bridged(self, cell: Cell) -> bool:
        (x, y), columns = cell, self._map.columns
        return 0 <= x < columns and 0 <= y < self._map.rows and self._bridged[y * columns + x] > 0

    def _set(self, cells: Iterable[Cell], letter: int) -> None:
        columns, rows = self._map.columns, self._map.rows
        for x, y in cells:
            if 0 <= x < columns and 0 <= y < rows:
                self._cells[y * columns + x] = letter

    def _add_layer(self, layer: TileLayer) -> None:
        """A later layer can open what an earlier one closed, as a bridge does."""
        of_layer = _letter_for([layer.kind, layer.name], layer.properties)
        if not (of_layer or layer.visible):
            return
        stamps = {
            gid: self._stamp_of(gid, of_layer) for gid in set(layer.flipped_gids) if gid & ID_BITS
        }
        if not any(stamps.values()):
            return
        columns, (across, down) = self._map.columns, map(nearest, layer.offset)
        for index, stamp in enumerate(map(stamps.get, layer.flipped_gids)):
            if stamp:
                (letter, shape), x, y = stamp, index % columns + across, index // columns + down
                self._set([(x + right, y + below) for right, below in shape], letter)
                if of_layer == _OPEN and 0 <= x < columns and 0 <= y < self._map.rows:
                    self._bridged[y * columns + x] = True

    def _stamp_of(self, gid: int, of_layer: int | None) -> tuple[int, set[Cell]] | None:
        """What a tile makes of which cells, counted from its own."""
        tile = self._map.tile(gid)
        own = _letter_for([tile.kind], tile.properties)
        collides = tile.has_collision and own not in (_OPEN, _NEITHER)
        letter = of_layer or (_WALL if collides else own)
        if not letter:
            return None
        outlines = self._map.footprint(gid) if letter == _WALL else []
        shape = {cell for outline in outlines for cell in tiles_under(outline, _AROUND, _AROUND)}
        return letter, shape or {(0, 0)}


def _letter_for(names: list[str], given: Properties) -> int | None:
    """The first of the names is a class."""
    properties = lowered(given)
    if is_on(properties.get("walkable")):
        return _OPEN
    terrain = str(properties.get("terrain") or names[0]).strip().lower()
    if terrain in _TERRAINS and not any(is_on(properties.get(name)) for name in _WALL_SWITCHES):
        return _TERRAINS[terrain]
    if switches := [is_on(properties[name]) for name in _WALL_SWITCHES if name in properties]:
        return _WALL if any(switches) else _NEITHER
    return _WALL if any(name.strip().lower() in _WALL_NAMES for name in names) else None


def _letter_of_object(each: MapObject) -> int | None:
    own = _letter_for([each.kind], each.properties)
    of_layer = _letter_for([each.layer_kind, each.layer_name], each.layer_properties)
    of_tile = _WALL if each.footprint and each.visible else None
    return own if own is not None else of_layer or of_tile


def _outline_of(each: MapObject) -> list[Point]:
    return each.outline + each.outline[::-1] if each.shape == "polyline" else each.outline
