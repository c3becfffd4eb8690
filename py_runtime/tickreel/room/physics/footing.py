"""What holds somebody or something up, and what happens when nothing does."""

import math
from typing import Any, TypeVar, cast

from tickreel.drawing.parts import Motion
from tickreel.room.physics.collisions import RADIUS, TALLNESS
from tickreel.room.state import RoomState
from tickreel.room.state.bodies import BodyState, Located, box_of
from tickreel.room.world.boxes import SKIN, STEP, covered, rounded
from tickreel.room.world.format import MAX_HEIGHT, PIT, WALL, WATER

GRAVITY = 25.6
JUMP_SPEED = 6.4  # half a second in the air, and 0.8 tiles high
LOST_BELOW = -3.0

Row = TypeVar("Row", bound=Located)
Half = tuple[float, float]

PERSON: Half = RADIUS, RADIUS
_HEIGHT_KEYS = ("z", "rise", "ride")


def motion_of(row: Any) -> Motion:
    if "rise" in row:
        return "jump"
    if row.get("z") == WATER and "ride" not in row:
        return "swim"
    if row.get("sitting"):
        return "sit"
    return "walk" if row["walking"] else "stand"


def may_rise_or_fall(room: RoomState, row: Located) -> bool:
    """In a flat place without bodies, only a jump leaves the ground."""
    return "rise" in row or "z" in row or row["place"] not in room.world.flat or room.has_bodies


def settled(room: RoomState, id: str, row: Row, half: Half, seconds: float) -> Row:
    """After stepping up or down, or flying for so long. It is the same row if nothing changes."""
    before: Located = row
    z, rise, last = before.get("z", 0.0), before.get("rise"), before.get("ride")
    floor, ride = _support(room, id, row, half, z + STEP)
    if rise is None and floor >= z - STEP:
        return row if (floor, ride) == (z, last) else _at_height(row, floor, None, ride)
    rise = rise or 0.0
    z = rounded(z + (rise - GRAVITY * seconds / 2) * seconds)
    rise = rounded(rise - GRAVITY * seconds)
    if z <= floor and rise <= 0:
        return _at_height(row, floor, None, ride)
    # It keeps its ride in the air, so that a jump on a ferry ends on the ferry.
    return _at_height(row, max(z, floor), rise, last if last in room.bodies.rows else None)


def alighted(room: RoomState, id: str, row: Row, half: Half = PERSON) -> Row:
    """On top of whatever is there, for one that comes from nowhere."""
    floor, ride = _support(room, id, row, half, 2 * MAX_HEIGHT)
    return _at_height(row, 0.0, 0.0, None) if floor == PIT else _at_height(row, floor, None, ride)


def without_ride(row: Row) -> Row:
    located: Located = row
    return _at_height(row, located.get("z", 0.0), located.get("rise"), None)


def is_closed(room: RoomState, place: str, z: float, x: int, y: int) -> bool:
    """Whether one who walks at this height, and neither jumps nor swims, must avoid a tile."""
    floor = room.floor(place, x, y)
    surface = PIT if floor == WATER else floor
    for box in room.bodies.index.at(place, x, y, RADIUS, RADIUS) if room.has_bodies else ():
        if box.high > z + STEP and box.low < z + TALLNESS:
            return True
        if box.high <= z + STEP and box.overlaps(x, y, 0, 0):
            surface = max(surface, box.high)
    return abs(surface - z) > STEP


def _support(
    room: RoomState, id: str, row: Located, half: Half, highest: float
) -> tuple[float, str | None]:
    """The highest surface under it, and of equal ones that under its middle.

    Then a body comes before the ground, one with a path before one without, and its own ride
    before another. So a ferry keeps its riders when it passes a stone or another ferry.
    """
    place, x, y = row["place"], row["x"], row["y"]
    floor_at, floor = room.world.floor, PIT
    if "angle" in row:  # it may have sunk into the side of a ledge, which must not lift it
        own = box_of(id, room.bodies.plans[id], cast(BodyState, row))
        floors = (floor_at(place, *cell) for cell in own.cells())
        floor = max((each for each in floors if each <= highest), default=PIT)
        boxes = room.bodies.index.touching(own)
    else:
        for column in covered(x, half[0]):
            for line in covered(y, half[1]):
                if floor < (height := floor_at(place, column, line)) < WALL:
                    floor = height
        boxes = room.bodies.index.at(place, x, y, *half)
    if not boxes:
        return floor, None
    is_under_middle = floor_at(place, math.floor(x + 0.5), math.floor(y + 0.5)) == floor
    best, ride = (floor, is_under_middle, False, False, False), None
    for box in boxes:
        is_under_middle = box.overlaps(x, y, 2 * SKIN, 2 * SKIN)
        has_path, is_own = room.bodies.has_path(box.id), box.id == row.get("ride")
        rank = box.high, is_under_middle, True, has_path, has_path and is_own
        if box.id != id and box.high <= highest and rank > best:
            best, ride = rank, box.id
    return best[0], ride


def _at_height(row: Row, z: float, rise: float | None, ride: str | None) -> Row:
    """What is as usual is left out."""
    kept: Any = {key: value for key, value in row.items() if key not in _HEIGHT_KEYS}
    for key, value in zip(_HEIGHT_KEYS, (z or None, rise, ride), strict=True):
        if value is not None:
            kept[key] = value
    result: Row = kept
    return result
