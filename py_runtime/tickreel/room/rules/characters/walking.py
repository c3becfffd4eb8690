"""Walks a character from the middle of one tile to the next."""

from functools import partial

from tickreel.room.physics.footing import is_closed
from tickreel.room.rules.characters.routes import IsBlocked, find_route
from tickreel.room.rules.movement import cell_of
from tickreel.room.rules.sight import distance
from tickreel.room.state import CharacterState, RoomState
from tickreel.room.world.boxes import DIGITS
from tickreel.room.world.format import Cell

_TILES_PLANNED = 24
_STUCK_SECONDS = 1.0


def walked(room: RoomState, before: CharacterState, goal: Cell, length: float) -> CharacterState:
    """The body after `length` tiles toward the goal. It is `stuck` if no way leads nearer."""
    body = before.copy()
    body["walking"] = False
    is_blocked = partial(is_closed, room, body["place"], body.get("z", 0.0))
    while length > 0:
        here, route = cell_of(body), body["route"]
        if distance(body, *here):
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
    return body


def facing(body: CharacterState, x: float, y: float) -> list[float]:
    if not (length := distance(body, x, y)):
        return body["heading"]
    return [round(share / length, DIGITS) + 0.0 for share in (x - body["x"], y - body["y"])]


def _is_shut(body: CharacterState, ahead: list[int], is_blocked: IsBlocked) -> bool:
    (x, y), (next_x, next_y) = cell_of(body), ahead
    passed = (next_x, next_y), (next_x, y), (x, next_y)
    return any(is_blocked(*cell) for cell in passed)


def _step(body: CharacterState, length: float) -> float:
    """Moves toward the route's first tile, and gives what is left of the length."""
    x, y = body["route"][0]
    gap = distance(body, x, y)
    body["heading"], body["walking"] = facing(body, x, y), True
    if gap <= length:
        body["x"], body["y"], body["route"] = float(x), float(y), body["route"][1:]
    else:
        body["x"] = round(body["x"] + (x - body["x"]) * length / gap, DIGITS) + 0.0
        body["y"] = round(body["y"] + (y - body["y"]) * length / gap, DIGITS) + 0.0
    return length - gap
