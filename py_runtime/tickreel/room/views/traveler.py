"""What one traveler may see. It is built up from public facts, not filtered from the state."""

from typing import Any

from tickreel.errors import UsageError
from tickreel.room.behavior.tables import LABEL
from tickreel.room.physics.footing import motion_of
from tickreel.room.rules.reach import can_reach
from tickreel.room.state import CharacterState, Pose, RoomState, Stance
from tickreel.room.world.format import Chest, Door, Gate, Item, Portal, Sensor


def view_of(room: RoomState, traveler: str) -> dict[str, Any]:
    pose = room.poses.rows.get(traveler)
    if pose is None:
        raise UsageError(f"The traveler {traveler!r} is not in the room.")
    own, place = room.travelers.rows[traveler], pose["place"]
    others = [(name, each) for name, each in room.poses.in_order() if each["place"] == place]
    notable = {
        *room.objects.rows,
        *room.behavior_tables.components.rows,
        *room.world.fixtures_in[place],
    }
    here = sorted(name for name in notable if room.world.place_of(name) == place)
    objects = {name: appearance_of(room, name) for name in here}
    return {
        "place": place,
        "travelers": {name: _figure(room, name, each) for name, each in others},
        "characters": {
            name: _character(room, name, body)
            for name, body in room.characters.in_order()
            if body["place"] == place
        },
        "bodies": {
            id: {"x": row["x"], "y": row["y"], "z": row.get("z", 0.0)}
            for id, row in sorted(room.bodies.rows.items())
            if row["place"] == place
        },
        "objects": {name: shown for name, shown in objects.items() if shown},
        "seq": own["seq"],
        "satchel": list(own["satchel"]),
        "vitals": dict(room.vitals.rows[traveler]),
        "keepsakes": list(own["keepsakes"]),
        "chests": _open_chests(room, traveler, pose),
        "heard": last_line(room, traveler),
    }


def appearance_of(room: RoomState, name: str) -> dict[str, Any]:
    """What anybody can see of an object. It is empty for one that is closed, dark and there."""
    each, shown = room.world.objects[name], dict[str, Any]()
    if room.behavior_tables.is_active(name):
        shown["active"] = True
    if label := room.behavior_tables.component(name, LABEL)["text"]:
        shown["label"] = label
    if isinstance(each, Item) and room.of(name).get("taken"):
        shown["taken"] = True
    is_open = (
        (isinstance(each, Door | Gate) and room.is_open(name))
        or (isinstance(each, Sensor) and room.occupants(name))
        or (isinstance(each, Portal) and room.unmet(each.requires) is None)
    )
    if is_open:
        shown["open"] = True
    return shown


def _figure(room: RoomState, name: str, pose: Pose) -> dict[str, Any]:
    traveler, vitals = room.travelers.rows[name], room.vitals.rows[name]
    return {
        "name": traveler["name"],
        **_stance(pose),
        "equipped": traveler["equipped"],
        "health": vitals["health"],
        "channelling": vitals["channel"] is not None,
    }


def _character(room: RoomState, name: str, body: CharacterState) -> dict[str, Any]:
    fights = room.world.characters[name].combat is not None
    return {
        "name": room.world.name_of(name),
        **_stance(body),
        "health": body["health"] if fights else None,
        "states": states_of(room, name),
    }


def states_of(room: RoomState, character: str) -> dict[str, str]:
    layers = room.charts.rows[character]["frame"]["layers"]
    return {name: layer["state"] for name, layer in layers.items()}


def _stance(stance: Stance) -> dict[str, Any]:
    return {
        "x": stance["x"],
        "y": stance["y"],
        "z": stance.get("z", 0.0),
        "heading": list(stance["heading"]),
        "motion": motion_of(stance),
        "riding": stance.get("ride"),
    }


def _open_chests(room: RoomState, traveler: str, pose: Pose) -> dict[str, list[str]]:
    chests = {}
    for name in room.world.fixtures_in[pose["place"]]:
        if not isinstance(chest := room.world.objects[name], Chest):
            continue
        if room.owner(name, chest) in (None, traveler) and can_reach(room, pose, name):
            chests[name] = list(room.contents(name, chest))
    return chests


def last_line(room: RoomState, traveler: str) -> dict[str, str] | None:
    own = room.travelers.rows[traveler]
    name = own.get("talked_to", "")
    if not (lines := room.world.lines_of(name)):
        return None
    return {"speaker": name, "line": lines[(own["heard"][name] - 1) % len(lines)]}
