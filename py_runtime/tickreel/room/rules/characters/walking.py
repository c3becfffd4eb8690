"""Walks a character around walls, from the middle of one tile to the next."""

import math
from functools import partial

from tickreel.room.physics.footing import is_closed
from tickreel.room.rules.characters.routes import IsBlocked, find_route
from tickreel.room.rules.movement import cell_of
from tickreel.room.rules.sight import distance
from tickreel.room.state import CharacterState, RoomState
from tickreel.room.world.boxes import rounded
from tickreel.room.world.format import Cell

_TILES_PLANNED = 24
_STUCK_SECONDS = 1.0


def walk_toward(room: RoomState, body: CharacterState, goal: Cell, length: float) -> None:
    """Changes the body in place. It is `stuck` if no way leads nearer to the goal."""
    is_blocked = partial(is_closed, room, body["place"], body.get("z", 0.0))
    while length > 0:
        here, route = cell_of(body), body["route"]
        if not is_at(body, here):
            if not route or is_blocked(*route[0]):
                route = [list(here)]
        elif here == goal or body["stuck"]:
            break
        elif not route or body["goal"] != list(goal) or _is_shut(body, route[0], is_blocked):
            route = [list(cell) for cell in find_route(here, goal, is_blocked)[:_TILES_PLANNED]]
            body["goal"] = list(goal)
        body["route"] = route
        if not route:
            body["stuck"] = _STUCK_SECONDS
            break
        length = _step(body, length)


def is_at(body: CharacterState, cell: Cell) -> bool:
    return body["x"] == cell[0] and body["y"] == cell[1]


def facing(body: CharacterState, x: float, y: float) -> list[float]:
    if not (length := distance(body, x, y)):
        return body["heading"]
    return [rounded((x - body["x"]) / length), rounded((y - body["y"]) / length)]


def _is_shut(body: CharacterState, ahead: list[int], is_blocked: IsBlocked) -> bool:
    (x, y), (next_x, next_y) = cell_of(body), ahead
    passed = (next_x, next_y), (next_x, y), (x, next_y)
    return any(is_blocked(*cell) for cell in passed)


def _step(body: CharacterState, length: float) -> float:
    """Moves toward the route's first tile, and gives what is left of the length."""
    x, y = body["route"][0]
    across, down = x - body["x"], y - body["y"]
    gap = math.sqrt(across * across + down * down)
    body["walking"] = True
    if gap:
        body["heading"] = [rounded(across / gap), rounded(down / gap)]
    if gap <= length:
        body["x"], body["y"], body["route"] = float(x), float(y), body["route"][1:]
    else:
        body["x"] = rounded(body["x"] + across * length / gap)
        body["y"] = rounded(body["y"] + down * length / gap)
    return length - gap
