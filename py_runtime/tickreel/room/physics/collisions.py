"""How far a box gets along one axis. The whole way is looked at, so no speed passes a wall."""

from collections.abc import Container
from math import copysign, floor

from tickreel.room.state import RoomState
from tickreel.room.state.bodies import Located
from tickreel.room.world.boxes import SKIN, STEP, Box, BoxIndex, covered, rounded

RADIUS = 0.3  # a traveler or character is a square of twice this side
TALLNESS = 1.0

NOBODY = BoxIndex()

Vector = tuple[float, float]


def person(id: str, row: Located) -> Box:
    z = row.get("z", 0.0)
    return Box(id, row["place"], row["x"], row["y"], RADIUS, RADIUS, z, z + TALLNESS)


def slid(
    room: RoomState,
    box: Box,
    axis: int,
    step: float,
    crowd: BoxIndex = NOBODY,
    ignored: Container[str] = (),
) -> tuple[Box, str | None]:
    """The box after its step along axis 0 (x) or 1 (y), and the one that it ran into.

    What it overlaps already does not stop it, so that nothing is ever trapped.
    """
    if not step:
        return box, None
    id, place, x, y, half_width, half_depth, low, high, turn = box
    start, half = (y, half_depth) if axis else (x, half_width)
    end, met = _stop_at_walls(room, place, x, y, half_width, half_depth, low, axis, step), None
    if end != start and (room.bodies.index.boxes or crowd.boxes):
        middle, reach = (start + end) / 2, half + abs(end - start) / 2
        way = (x, middle, half_width, reach) if axis else (middle, y, reach, half_depth)
        for other in (*room.bodies.index.at(place, *way), *crowd.at(place, *way)):
            is_level = other.high > low + STEP and other.low < high - SKIN
            if not is_level or other.id in ignored:
                continue
            if other.turn is not None:
                offset = x - other.x, y - other.y
                free = other.turn.free_way(*offset, half_width, half_depth, axis, step)
                touching = rounded(start + copysign(free, step))
            elif other.overlaps(x, y, half_width, half_depth):
                continue
            else:
                along, extent = (other.y, other.half_depth) if axis else (other.x, other.half_width)
                touching = rounded(along - copysign(half + extent, step))
            if other.id != id and abs(touching - start) < abs(end - start):
                end, met = touching, other.id
    x, y = (x, end) if axis else (end, y)
    moved = Box(id, place, x, y, half_width, half_depth, low, high, turn)
    # The bounds of a turned crate may already reach into a wall, which then would not stop them.
    return (box if turn and not is_clear(room, moved, low) else moved), met


def slid_past_walls(room: RoomState, row: Located, step: Vector, times: int) -> Vector:
    """Where `slid` takes a person, along x and y in turn, in a room that has no bodies."""
    place, x, y, low, (across, down) = row["place"], row["x"], row["y"], row.get("z", 0.0), step
    for _ in range(times):
        if across:
            x = _stop_at_walls(room, place, x, y, RADIUS, RADIUS, low, 0, across)
        if down:
            y = _stop_at_walls(room, place, x, y, RADIUS, RADIUS, low, 1, down)
    return x, y


def is_clear(room: RoomState, box: Box, feet: float) -> bool:
    """Whether no tile under it is a wall, or too high."""
    return all(room.floor(box.place, x, y) <= feet + STEP for x, y in box.cells())


def _stop_at_walls(
    room: RoomState,
    place: str,
    x: float,
    y: float,
    half_width: float,
    half_depth: float,
    low: float,
    axis: int,
    step: float,
) -> float:
    along = y if axis else x
    half = half_depth if axis else half_width
    wanted, sign = rounded(along + step), 1 if step > 0.0 else -1
    front = (half - SKIN if step > 0.0 else SKIN - half) + 0.5
    first, last = floor(along + front), floor(wanted + front)
    if first == last:
        return wanted
    for ahead in range(first + sign, last + sign, sign):
        for side in covered(x, half_width) if axis else covered(y, half_depth):
            cell = (side, ahead) if axis else (ahead, side)
            if room.floor(place, *cell) > low + STEP:
                return rounded(ahead - sign * (0.5 + half))
    return wanted
