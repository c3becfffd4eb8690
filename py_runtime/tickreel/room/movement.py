"""Walking, walls and reach. Only arithmetic that is the same on every runtime."""

import math
from collections.abc import Iterator

from tickreel.room.intents import Move
from tickreel.room.state import Pose, RoomState, Stance
from tickreel.room.world.format import Cell
from tickreel.room.world.layout import cells_of, nearest_cell

SPEED = 4.2  # tiles a second
RADIUS = 0.3  # a traveler is a square of twice this side
REACH = 1.5
LONGEST_TICK = 0.2  # less than a tile, so that nobody steps over a plate
DIGITS = 4

_CLEARANCE = 0.5 + RADIUS
_SKIN = 1e-6  # touching a wall is not being in it
_LONGEST_STRIDE = 0.25


def cell_of(pose: Stance) -> Cell:
    return math.floor(pose["x"] + 0.5), math.floor(pose["y"] + 0.5)


def standing_at(place: str, cell: Cell) -> Pose:
    x, y = cell
    return Pose(place=place, x=float(x), y=float(y), heading=[0.0, 1.0], walking=False, on=[])


def steer(room: RoomState, move: Move) -> None:
    pose = room.poses.rows[move.traveler]
    length = math.sqrt(move.dx * move.dx + move.dy * move.dy)
    if length < 0.01 or room.has_fallen(move.traveler):
        room.poses.put(move.traveler, {**pose, "walking": False})
        return
    heading = [round(share / max(1.0, length), DIGITS) + 0.0 for share in (move.dx, move.dy)]
    room.poses.put(move.traveler, {**pose, "heading": heading, "walking": True})


def walk(room: RoomState, seconds: float) -> None:
    """Each axis moves by itself, so that a traveler slides along a wall."""
    distance = SPEED * min(seconds, LONGEST_TICK)
    strides = math.ceil(distance / _LONGEST_STRIDE)
    stride = distance / max(1, strides)
    for traveler, pose in room.poses.in_order():
        if not pose["walking"]:
            continue
        place, x, y = pose["place"], pose["x"], pose["y"]
        across, down = pose["heading"][0] * stride, pose["heading"][1] * stride
        for _ in range(strides):
            x = _advanced(room, place, x, y, across, is_across=True)
            y = _advanced(room, place, y, x, down, is_across=False)
        if x != pose["x"] or y != pose["y"]:
            room.poses.put(traveler, {**pose, "x": x, "y": y})


def can_reach(room: RoomState, pose: Pose, name: str) -> bool:
    (own_x, own_y), place = cell_of(pose), pose["place"]
    x, y = nearest_cell(room.world.objects[name], own_x, own_y)
    across, down = x - pose["x"], y - pose["y"]
    if room.world.place_of(name) != place or across * across + down * down > REACH * REACH:
        return False
    # A whole wall is too thick to reach across. Two that meet at a corner are not.
    is_diagonal = own_x != x and own_y != y
    return not (
        is_diagonal and room.is_blocked(place, own_x, y) and room.is_blocked(place, x, own_y)
    )


def is_in_the_way(room: RoomState, name: str) -> bool:
    """Whether somebody overlaps an object."""
    place, cells = room.world.place_of(name), set(cells_of(room.world.objects[name]))
    return any(
        pose["place"] == place and not cells.isdisjoint(cells_under(pose))
        for pose in (*room.poses.rows.values(), *room.characters.rows.values())
    )


def fits(room: RoomState, pose: Stance) -> bool:
    place = pose["place"]
    return place in room.world.places and not any(
        room.is_blocked(place, *cell) for cell in cells_under(pose)
    )


def cells_under(pose: Stance) -> Iterator[Cell]:
    return ((x, y) for x in _covered(pose["x"]) for y in _covered(pose["y"]))


def _covered(middle: float) -> range:
    first = math.floor(middle - RADIUS + _SKIN + 0.5)
    return range(first, math.floor(middle + RADIUS - _SKIN + 0.5) + 1)


def _advanced(
    room: RoomState, place: str, along: float, beside: float, step: float, *, is_across: bool
) -> float:
    if not step:
        return along
    wanted = round(along + step, DIGITS)
    front = math.copysign(RADIUS - _SKIN, step) + 0.5
    ahead = math.floor(wanted + front)
    if ahead == math.floor(along + front):
        return wanted + 0.0  # no new tile is entered
    for side in _covered(beside):
        if room.is_blocked(place, *((ahead, side) if is_across else (side, ahead))):
            return round(ahead - math.copysign(_CLEARANCE, step), DIGITS)
    return wanted + 0.0
