"""Whoever has no health lies as a ragdoll, which sleeps until something near it changes."""

import math
from collections.abc import Iterator
from typing import Any

from tickreel.room.physics.collisions import person, slid
from tickreel.room.physics.ragdolls import clearance_of, flopped, is_still, toppling, woken
from tickreel.room.physics.skeletons import BROAD, SLIGHT, Skeleton
from tickreel.room.physics.surroundings import Surroundings, bodies_near
from tickreel.room.state import RoomState, Stance
from tickreel.room.state.bodies import Located
from tickreel.room.state.ragdolls import Ragdoll
from tickreel.room.world.boxes import rounded
from tickreel.room.world.format import Door, Gate

_KNOCK_BACK = 2.8  # tiles a second, which carries one about half a tile
_BRAKING = 8.0


def knock_down(room: RoomState, id: str, striker: Located | None) -> None:
    """Away from the striker. Without one, they sink backwards where they are."""
    if not room.rules.ragdolls:
        return
    row = _row_of(room, id)
    facing = _direction(*row["heading"]) or (0.0, 1.0)
    away = None
    if striker is not None and striker["place"] == row["place"]:
        away = _direction(row["x"] - striker["x"], row["y"] - striker["y"])
    twist = 1 if math.floor(7 * (row["x"] + row["y"])) % 2 else -1  # so that falls differ
    if away is None:
        doll = toppling(skeleton_of(room, id), facing, (-facing[0], -facing[1]), 0, twist)
    else:
        doll = toppling(skeleton_of(room, id), facing, away, _KNOCK_BACK, twist)
        doll["slide"] = [rounded(share * _KNOCK_BACK) for share in away]
    _put(room, id, {**row, "ragdoll": doll})
    room.fallen.add(id)


def slide_fallen(room: RoomState, seconds: float) -> None:
    """A blow moves the row, so that it presses plates and goes over edges as one who walks."""
    for id, row in _still_fallen(room):
        if "slide" not in (doll := row.get("ragdoll", Ragdoll())):
            continue
        box, (across, down) = person(id, row), doll["slide"]
        for axis, share in enumerate(doll["slide"]):
            box, _ = slid(room, box, axis, share * seconds)
        moved_x, moved_y = box.x - row["x"], box.y - row["y"]
        doll = doll.copy()
        doll["joints"] = [[x - moved_x, y - moved_y, z] for x, y, z in doll["joints"]]
        speed = math.sqrt(across * across + down * down)
        if (left := speed - _BRAKING * seconds) > 0:
            doll["slide"] = [rounded(across * left / speed), rounded(down * left / speed)]
        else:
            del doll["slide"]
        _put(room, id, {**row, "x": box.x, "y": box.y, "ragdoll": doll})


def move_ragdolls(room: RoomState, seconds: float) -> None:
    """It comes last in a tick, when all that a limb can meet has moved."""
    changes, objects = room.store.changes, room.world.objects
    doors, has_moved_bodies = set(), False
    for table, name in changes:
        if table == "bodies":
            has_moved_bodies = True
        elif table == "objects" and isinstance(objects.get(name), Door | Gate):
            doors.add(room.world.place_of(name))
    for id, row in _still_fallen(room):
        if (doll := row.get("ragdoll")) is None:
            knock_down(room, id, None)
        elif (
            "speeds" in doll
            or row["place"] in doors
            or ("poses", id) in changes
            or ("characters", id) in changes
            or (has_moved_bodies and _is_near_moved_body(room, row, doll))
        ):
            _move(room, id, row, seconds)


def note_arrival(room: RoomState, traveler: str) -> None:
    """One who left while fallen still lies when they are back."""
    if room.rules.ragdolls and room.has_fallen(traveler):
        room.fallen.add(traveler)


def find_fallen(room: RoomState) -> None:
    """At the start, and after a restore."""
    ids = (*room.poses.rows, *room.characters.rows) if room.rules.ragdolls else ()
    room.fallen = {id for id in ids if _is_defeated(room, id)}


def fit_ragdolls_to_edit(room: RoomState) -> None:
    """The ground under them may have changed, and so may their health."""
    for id, row in (*room.poses.in_order(), *room.characters.in_order()):
        if "ragdoll" not in row:
            continue
        if not (room.rules.ragdolls and _is_defeated(room, id)):
            _stand_up(room, id, row)
        elif "speeds" not in row["ragdoll"]:
            _put(room, id, {**row, "ragdoll": woken(row["ragdoll"])})


def skeleton_of(room: RoomState, id: str) -> Skeleton:
    character = room.world.characters.get(id)
    return BROAD if character is not None and character.look in (None, "guardian") else SLIGHT


def _move(room: RoomState, id: str, row: Stance, seconds: float) -> None:
    doll, skeleton, around = row["ragdoll"], skeleton_of(room, id), Surroundings(room, row)
    if "speeds" not in doll and clearance_of(doll, skeleton, around) != doll["clearance"]:
        doll = woken(doll)
    if "speeds" in doll:
        doll = flopped(doll, skeleton, around, seconds, is_flying="rise" in row)
        if is_still(doll):
            doll = Ragdoll(joints=doll["joints"], clearance=clearance_of(doll, skeleton, around))
    if "speeds" not in doll:
        doll = {**doll, "near": [box.id for box in bodies_near(room, row)]}
    if doll != row["ragdoll"]:
        _put(room, id, {**row, "ragdoll": doll})


def _is_near_moved_body(room: RoomState, row: Stance, doll: Ragdoll) -> bool:
    near = (*doll["near"], *(box.id for box in bodies_near(room, row)))
    return any(("bodies", body) in room.store.changes for body in near)


def _still_fallen(room: RoomState) -> Iterator[tuple[str, Stance]]:
    """On the way, it forgets those who have left, and stands up those who have recovered."""
    for id in sorted(room.fallen):
        if id not in room.poses.rows and id not in room.characters.rows:
            room.fallen.remove(id)
        elif _is_defeated(room, id):
            yield id, _row_of(room, id)
        else:
            room.fallen.remove(id)
            _stand_up(room, id, _row_of(room, id))


def _stand_up(room: RoomState, id: str, row: Stance) -> None:
    if "ragdoll" in row:
        _put(room, id, {key: value for key, value in row.items() if key != "ragdoll"})


def _is_defeated(room: RoomState, id: str) -> bool:
    return room.has_fallen(id) if id in room.poses.rows else not room.characters.rows[id]["health"]


def _row_of(room: RoomState, id: str) -> Stance:
    return room.poses.rows.get(id) or room.characters.rows[id]


def _put(room: RoomState, id: str, row: Any) -> None:
    (room.poses if id in room.poses.rows else room.characters).put(id, row)


def _direction(across: float, down: float) -> tuple[float, float] | None:
    length = math.sqrt(across * across + down * down)
    return (across / length, down / length) if length else None
