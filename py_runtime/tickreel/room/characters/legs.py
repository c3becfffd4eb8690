"""Walks a character from the middle of one tile to the next."""

from functools import partial

from tickreel.room.characters.routes import find_route
from tickreel.room.movement import DIGITS, cell_of
from tickreel.room.sight import distance
from tickreel.room.state import Body, RoomState
from tickreel.room.world.format import Cell

_TILES_PLANNED = 24
_STUCK_SECONDS = 1.0


def walked(room: RoomState, before: Body, goal: Cell, length: float) -> Body:
    """The body after `length` tiles toward the goal. It is `stuck` if no way leads nearer."""
    body = before.copy()
    body["walking"] = False
    is_blocked = partial(room.is_blocked, body["place"])
    while length > 0:
        here, route = cell_of(body), body["route"]
        if distance(body, *here):
            if not route or is_blocked(*route[0]):
                route = [list(here)]
        elif here == goal or body["stuck"]:
            break
        elif not route or body["goal"] != list(goal) or _is_closed(room, body, route[0]):
            route = [list(cell) for cell in find_route(here, goal, is_blocked)[:_TILES_PLANNED]]
            body["goal"] = list(goal)
        body["route"] = route
        if not route:
            body["stuck"] = _STUCK_SECONDS
            break
        length = _step(body, length)
    return body


def facing(body: Body, x: float, y: float) -> list[float]:
    if not (length := distance(body, x, y)):
        return body["heading"]
    return [round(share / length, DIGITS) + 0.0 for share in (x - body["x"], y - body["y"])]


def _is_closed(room: RoomState, body: Body, ahead: list[int]) -> bool:
    (x, y), (next_x, next_y) = cell_of(body), ahead
    passed = (next_x, next_y), (next_x, y), (x, next_y)
    return any(room.is_blocked(body["place"], *cell) for cell in passed)


def _step(body: Body, length: float) -> float:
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
