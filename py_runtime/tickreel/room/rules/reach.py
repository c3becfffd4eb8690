"""Whether a traveler is near enough to use an object or a body."""

import math

from tickreel.room.rules.movement import cell_of
from tickreel.room.state import Pose, RoomState
from tickreel.room.world.format import WALL
from tickreel.room.world.layout import nearest_cell

REACH = 1.5
_HIGHEST_REACH = 1.0


def can_reach(room: RoomState, pose: Pose, name: str) -> bool:
    if name in room.bodies.rows:
        return distance_to_body(room, pose, name) <= REACH - 0.5
    (own_x, own_y), place = cell_of(pose), pose["place"]
    x, y = nearest_cell(room.world.objects[name], own_x, own_y)
    across, down = x - pose["x"], y - pose["y"]
    if room.world.place_of(name) != place or across * across + down * down > REACH * REACH:
        return False
    floor = room.world.floor(place, x, y)
    if 0 <= floor < WALL and abs(floor - pose.get("z", 0)) > _HIGHEST_REACH:
        return False
    # A whole wall is too thick to reach across. Two that meet at a corner are not.
    is_diagonal = own_x != x and own_y != y
    return not (is_diagonal and room.floor(place, own_x, y) == room.floor(place, x, own_y) == WALL)


def distance_to_body(room: RoomState, pose: Pose, body: str) -> float:
    box = room.bodies.index.boxes[body]
    across = max(0.0, abs(box.x - pose["x"]) - box.half_width)
    down = max(0.0, abs(box.y - pose["y"]) - box.half_depth)
    return math.sqrt(across * across + down * down) if box.place == pose["place"] else math.inf
