"""The studio's panels for a traveler or an object. Like the reel, they are private."""

from tickreel.behavior.binding import MAX_FAULTS, Binding, is_parked
from tickreel.panels import List, Table
from tickreel.room.state import RoomState
from tickreel.room.view import appearance_of
from tickreel.room.world.format import Chest, Sensor

Panel = List | Table


def panels_of(room: RoomState, name: str) -> list[Panel]:
    if name in room.travelers.rows:
        return _traveler_panels(room, name)
    panels = _object_panels(room, name) if name in room.world.objects else []
    binding = room.ledger.bindings.rows.get(name)
    return panels if binding is None else [*_behavior_panels(binding), *panels]


def _traveler_panels(room: RoomState, name: str) -> list[Panel]:
    traveler, pose = room.travelers.rows[name], room.poses.rows.get(name)
    equipped = traveler["equipped"]
    facts = {
        "Place": "away" if pose is None else room.world.place_name(pose["place"]),
        "Equipped": "nothing" if equipped is None else room.world.name_of(equipped),
    }
    return [Table("Traveler", facts), _item_list(room, "Satchel", traveler["satchel"])]


def _object_panels(room: RoomState, name: str) -> list[Panel]:
    each = room.world.objects[name]
    is_active = appearance_of(room, name).get("active")
    finish = (
        f"active, {each.finishes.active}" if is_active else f"inactive, {each.finishes.inactive}"
    )
    facts = {"Id": name, "Kind": each.__struct_config__.tag, "Finish": finish}
    if isinstance(each, Sensor):
        facts["Occupants"] = ", ".join(room.occupants(name)) or "nobody"
    if not isinstance(each, Chest):
        return [Table("Object", facts)]
    facts["Owner"] = room.owner(name, each) or "nobody"
    contents = room.contents(name, each)
    return [
        Table("Object", facts),
        _item_list(room, f"Holds {len(contents)} of {each.capacity}", contents),
    ]


def _behavior_panels(binding: Binding) -> list[Panel]:
    faults = f"{binding.get('faults', 0)} of {MAX_FAULTS}"
    facts = {
        "Kind": binding["kind"],
        "Faults": f"{faults}, parked" if is_parked(binding) else faults,
    }
    if fault := binding.get("fault"):
        facts["Last fault"] = f"tick {fault['tick']:,}, at {fault['path']}"
    if requests := binding.get("requests"):
        facts["Waiting for"] = ", ".join(f"job #{request}" for request in requests)
    return [Table("Script state", binding["state"]), Table("Behavior", facts)]


def _item_list(room: RoomState, title: str, items: list[str]) -> List:
    return List(title, [room.world.name_of(item) for item in items] or ["empty"])
