"""Who is near, and not behind a wall."""

import math

from tickreel.room.rules.movement import cell_of
from tickreel.room.state import RoomState, Stance
from tickreel.room.world.format import WALL, Cell, Door, Gate


def distance(one: Stance, x: float, y: float) -> float:
    across, down = one["x"] - x, one["y"] - y
    return math.sqrt(across * across + down * down)


def sees(room: RoomState, one: Stance, other: Stance, within: float) -> bool:
    """It is the same both ways. Walls and closed doors hide; water and furniture do not."""
    place = one["place"]
    if other["place"] != place or distance(one, other["x"], other["y"]) > within:
        return False
    if abs(one.get("z", 0) - other.get("z", 0)) >= within > 0:
        return False
    (x, y), (end_x, end_y) = sorted((cell_of(one), cell_of(other)))
    across, down, step = end_x - x, abs(end_y - y), 1 if end_y > y else -1
    gone_across = gone_down = 0
    while (x, y) != (end_x, end_y):
        # Which edge of this tile the line meets first; at 0 it goes through the corner.
        lead = (1 + 2 * gone_across) * down - (1 + 2 * gone_down) * across
        if lead == 0 and _hides(room, place, (x + 1, y)) and _hides(room, place, (x, y + step)):
            return False
        if lead <= 0:
            x, gone_across = x + 1, gone_across + 1
        if lead >= 0:
            y, gone_down = y + step, gone_down + 1
        if _hides(room, place, (x, y)):
            return False
    return True


def _hides(room: RoomState, place: str, cell: Cell) -> bool:
    world = room.world
    if world.floor(place, *cell) == WALL:
        return True
    name = world.obstacles.get((place, *cell))
    return bool(name and isinstance(world.objects[name], Door | Gate) and not room.is_open(name))
