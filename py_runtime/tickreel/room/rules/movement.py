"""Walking, jumping and sitting. Only arithmetic that is the same on every runtime."""

import math

from tickreel.room.physics.collisions import Vector, is_clear, person, slid, slid_past_walls
from tickreel.room.physics.engine import NO_PUSH, Push, Pushes
from tickreel.room.physics.footing import (
    JUMP_SPEED,
    LOST_BELOW,
    PERSON,
    alighted,
    may_rise_or_fall,
    motion_of,
    settled,
)
from tickreel.room.rules import vitals
from tickreel.room.rules.intents import Move
from tickreel.room.state import Declined, Pose, RoomState
from tickreel.room.state.bodies import Located
from tickreel.room.world.boxes import rounded
from tickreel.room.world.format import MAX_HEIGHT, Cell
from tickreel.sim.tick import Tick

SWIMMING = 0.5  # of the speed of walking
LONGEST_TICK = 0.2  # less than a tile, so that nobody steps over a plate

_LONGEST_STRIDE = 0.25
_BUSY = {"jump": "they are in the air", "swim": "they are swimming"}


def cell_of(pose: Located) -> Cell:
    return math.floor(pose["x"] + 0.5), math.floor(pose["y"] + 0.5)


def standing_at(place: str, cell: Cell) -> Pose:
    x, y = cell
    return Pose(place=place, x=float(x), y=float(y), heading=[0.0, 1.0], walking=False, on=[])


def put_down(room: RoomState, traveler: str, place: str, cell: Cell) -> None:
    """They go on walking, if they were."""
    x, y = cell
    pose: Pose = {**_risen(room.poses.rows[traveler]), "place": place, "x": float(x), "y": float(y)}
    room.poses.put(traveler, alighted(room, traveler, pose))


def steer(room: RoomState, move: Move) -> None:
    pose = room.poses.rows[move.traveler]
    length = math.sqrt(move.dx * move.dx + move.dy * move.dy)
    if length < 0.01 or room.has_fallen(move.traveler):
        room.poses.put(move.traveler, {**pose, "walking": False})
        return
    heading = [rounded(share / max(1.0, length)) for share in (move.dx, move.dy)]
    room.poses.put(move.traveler, {**_risen(pose), "heading": heading, "walking": True})


def jump(room: RoomState, traveler: str) -> str:
    room.poses.put(traveler, {**_risen(_on_their_feet(room, traveler)), "rise": JUMP_SPEED})
    return "jumps"


def sit(room: RoomState, traveler: str) -> str:
    pose = _on_their_feet(room, traveler)
    if "sitting" in pose:
        room.poses.put(traveler, _risen(pose))
        return "stands up"
    room.poses.put(traveler, {**pose, "walking": False, "sitting": True})
    return "sits down"


def walk(room: RoomState, seconds: float) -> Pushes:
    """Each axis moves by itself, so that a traveler slides along a wall. Gives their pushes."""
    pushes: dict[str, Push] = {}
    distance = room.rules.walking_speed * seconds
    if not (strides := math.ceil(distance / _LONGEST_STRIDE)):
        return pushes
    stride, has_bodies = distance / strides, bool(room.bodies.index.boxes)
    for traveler, pose in room.poses.in_order():
        if not pose["walking"]:
            continue
        pace = SWIMMING if "z" in pose and motion_of(pose) == "swim" else 1.0
        across, down = pose["heading"]
        step = across * stride * pace, down * stride * pace
        if has_bodies:
            x, y = _walk_among_bodies(room, traveler, step, strides, pushes)
        else:
            x, y = slid_past_walls(room, pose, step, strides)
        if x != pose["x"] or y != pose["y"]:
            moved = pose.copy()
            moved["x"], moved["y"] = x, y
            room.poses.put(traveler, moved)
    return pushes


def settle_travelers(room: RoomState, tick: Tick, seconds: float) -> None:
    """With a body about, the ground may change even under one who stands still."""
    for traveler, pose in room.poses.in_order():
        if not may_rise_or_fall(room, pose):
            continue
        if not (room.has_bodies or "rise" in pose or ("poses", traveler) in room.store.changes):
            continue
        now = settled(room, traveler, pose, PERSON, seconds)
        if now.get("z", 0) < LOST_BELOW:
            vitals.tell(room, tick, "fall", traveler, "falls into a pit")
            put_down(room, traveler, pose["place"], room.world.places[pose["place"]].spawn)
        elif now is not pose:
            room.poses.put(traveler, _risen(now) if motion_of(now) in _BUSY else now)


def is_in_the_way(room: RoomState, name: str) -> bool:
    """Whether somebody or a body overlaps an object."""
    place, each = room.world.place_of(name), room.world.objects[name]
    (left, top), (width, height) = each.at, each.size
    area = left + (width - 1) / 2, top + (height - 1) / 2, width / 2, height / 2
    people = (*room.poses.rows.values(), *room.characters.rows.values())
    return bool(room.bodies.index.at(place, *area)) or any(
        row["place"] == place and person("", row).overlaps(*area) for row in people
    )


def fits(room: RoomState, pose: Located) -> bool:
    """Whether no wall is where they stand."""
    return pose["place"] in room.world.places and is_clear(room, person("", pose), MAX_HEIGHT)


def _walk_among_bodies(
    room: RoomState, traveler: str, step: Vector, strides: int, pushes: dict[str, Push]
) -> Vector:
    """Gives where they get to, and adds what they push to `pushes`."""
    pose = room.poses.rows[traveler]
    box, pushed = person(traveler, pose), {}
    for axis in (0, 1) * strides:
        box, met = slid(room, box, axis, step[axis])
        if met is not None and room.bodies.is_crate(met) and "rise" not in pose:
            pushed[axis] = met
    for axis, crate in pushed.items():
        crate_box = room.bodies.index.boxes[crate]
        pushes[crate] = pushes.get(crate, NO_PUSH).plus(box, crate_box, axis, pose["heading"][axis])
    return box.x, box.y


def _on_their_feet(room: RoomState, traveler: str) -> Pose:
    pose = room.poses.rows[traveler]
    if reason := _BUSY.get(motion_of(pose)):
        raise Declined(reason)
    return pose


def _risen(pose: Pose) -> Pose:
    risen = pose.copy()
    risen.pop("sitting", None)
    return risen
