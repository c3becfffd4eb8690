"""Boxes, and an index that finds those near a spot however many there are."""

from math import floor
from typing import NamedTuple

from tickreel.room.world.turning import Turn

STEP = 0.45  # what is no higher than this above one's feet is stepped onto
SKIN = 1e-6  # touching is not overlapping

_DIGITS = 4
_SCALE = 10.0**_DIGITS
_GRAZE = 0.04
_BUCKET = 4


class Box(NamedTuple):
    """The room that a body or person takes, which fills the heights from `low` to `high`.

    A crate on an engine that turns it has a `turn`, and the half sides are then of its bounds.
    """

    id: str
    place: str
    x: float
    y: float
    half_width: float
    half_depth: float
    low: float
    high: float
    turn: Turn | None = None

    def overlaps(self, x: float, y: float, half_width: float, half_depth: float) -> bool:
        return (
            abs(self.x - x) < self.half_width + half_width - SKIN
            and abs(self.y - y) < self.half_depth + half_depth - SKIN
            and (
                self.turn is None
                or self.turn.depth(x - self.x, y - self.y, half_width, half_depth) > SKIN
            )
        )

    def touches(self, other: "Box") -> bool:
        """Whether they overlap as seen from above."""
        return self.overlaps(other.x, other.y, other.half_width, other.half_depth) and (
            other.turn is None or other.overlaps(self.x, self.y, self.half_width, self.half_depth)
        )

    def cells(self) -> list[tuple[int, int]]:
        """The tiles under it. One that a turned box only grazes is not among them."""
        columns, rows = covered(self.x, self.half_width), covered(self.y, self.half_depth)
        cells = [(x, y) for x in columns for y in rows]
        if self.turn is None:
            return cells
        return [cell for cell in cells if self.overlaps(*cell, 0.5 - _GRAZE, 0.5 - _GRAZE)]


_Key = tuple[str, int, int]


class BoxIndex:
    """Boxes by id, and by the squares of the map that they touch."""

    def __init__(self) -> None:
        self.boxes: dict[str, Box] = {}
        self._keys: dict[str, list[_Key]] = {}
        self._buckets: dict[_Key, set[str]] = {}

    def put(self, box: Box) -> None:
        id, keys = box.id, _keys_of(box.place, box.x, box.y, box.half_width, box.half_depth)
        if keys != self._keys.get(id):
            self.drop(id)
            self._keys[id] = keys
            for key in keys:
                self._buckets.setdefault(key, set()).add(id)
        self.boxes[id] = box

    def drop(self, id: str) -> None:
        self.boxes.pop(id, None)
        for key in self._keys.pop(id, ()):
            self._buckets[key].remove(id)
            if not self._buckets[key]:
                del self._buckets[key]

    def touching(self, box: Box) -> list[Box]:
        found = self.at(box.place, box.x, box.y, box.half_width, box.half_depth)
        return found if box.turn is None else [other for other in found if box.touches(other)]

    def at(self, place: str, x: float, y: float, half_width: float, half_depth: float) -> list[Box]:
        """Those that overlap an area at any height, by id."""
        if not self.boxes:
            return []
        ids: set[str] = set()
        for key in _keys_of(place, x, y, half_width, half_depth):
            ids.update(self._buckets.get(key, ()))
        nearby = map(self.boxes.__getitem__, sorted(ids))
        return [box for box in nearby if box.overlaps(x, y, half_width, half_depth)]


def stands_over(rider: Box, carrier: Box) -> bool:
    return rider.low >= carrier.high - STEP


def covered(middle: float, half: float) -> range:
    """The tiles of one axis that a box overlaps."""
    return range(floor(middle - half + SKIN + 0.5), floor(middle + half - SKIN + 0.5) + 1)


def rounded(number: float) -> float:
    """As `round` to four digits, and never -0.0. Only a near tie needs its slow, exact digits."""
    scaled = number * _SCALE
    if -1e9 < scaled < 1e9 and -0.499 < scaled - (whole := floor(scaled + 0.5)) < 0.499:
        return whole / _SCALE
    return round(number, _DIGITS) + 0.0


def _keys_of(place: str, x: float, y: float, half_width: float, half_depth: float) -> list[_Key]:
    across = range(int((x - half_width) // _BUCKET), int((x + half_width) // _BUCKET) + 1)
    down = range(int((y - half_depth) // _BUCKET), int((y + half_depth) // _BUCKET) + 1)
    return [(place, column, row) for column in across for row in down]
