"""Fits the state of a room to an edited world."""

from tickreel.errors import UsageError
from tickreel.room.behavior.migration import migrate_behaviors
from tickreel.room.physics.footing import alighted
from tickreel.room.rules.archiving import keep_carried_off, lost_item
from tickreel.room.rules.movement import fits, standing_at
from tickreel.room.rules.sensors import sensors_under
from tickreel.room.rules.spawning import BodySpawner
from tickreel.room.state import ObjectState, RoomState
from tickreel.room.world.format import Chest, Door, Gate, Item


def migrate(room: RoomState, spawner: BodySpawner) -> None:
    """Raises UsageError, with a name, rather than lose what somebody has."""
    migrate_behaviors(room.behaviors)
    _keep_objects(room)
    _keep_travelers(room)
    keep_carried_off(room)
    _place_items(room)
    spawner.fit_to_edit()
    _settle_travelers(room)
    for name, _ in room.unsettled.in_order():
        room.unsettled.drop(name)
    for name, each in room.world.objects.items():
        if isinstance(each, Gate) or name in room.behaviors.bound:
            room.unsettled.put(name, True)
    room.note_facts()


def _keep_objects(room: RoomState) -> None:
    for name, before in room.objects.in_order():
        each, kept = room.world.objects.get(name), ObjectState()
        holds = _still_there(room, before.get("holds", []), f"The chest {name!r}")
        if isinstance(each, Door | Gate) and "open" in before:
            kept["open"] = before["open"]
        elif isinstance(each, Chest) and "holds" in before:
            kept = ObjectState(holds=holds, owner=before["owner"] if holds else None)
        elif holds:
            raise UsageError(
                f"The chest {name!r} holds {holds[0]!r}; empty it before it is removed."
            )
        if kept:
            room.objects.put(name, kept)
        else:
            room.objects.drop(name)


def _keep_travelers(room: RoomState) -> None:
    for name, traveler in room.travelers.in_order():
        if room.world.has(name):
            raise UsageError(f"A traveler has the id {name!r}; give the object another.")
        kept = traveler.copy()
        kept["satchel"] = _still_there(room, traveler["satchel"], traveler["name"])
        if kept["equipped"] not in kept["satchel"]:
            kept["equipped"] = None
        room.travelers.put(name, kept)


def _still_there(room: RoomState, items: list[str], holder: str) -> list[str]:
    for item in items:
        if item not in room.world.items and item not in room.world.file.retired:
            raise UsageError(lost_item(holder, item))
    return [item for item in items if item in room.world.items]


def _place_items(room: RoomState) -> None:
    """An item that nobody has is where the world file puts it, and no item is there twice."""
    held = {item for traveler in room.travelers.rows.values() for item in traveler["satchel"]}
    held.update(room.archive.carried_off.rows)
    held.update(item for row in room.objects.rows.values() for item in row.get("holds", []))
    for name, each in room.world.objects.items():
        if isinstance(each, Item) and name in held:
            room.update(name, {"taken": True})
        elif isinstance(each, Chest):
            holds = [
                *room.of(name).get("holds", []),
                *(item for item in each.holds if item not in held),
            ]
            if len(holds) > each.capacity:
                raise UsageError(
                    f"The chest {name!r} would hold {len(holds)} items; raise its capacity."
                )
            if holds != room.contents(name, each):
                room.update(name, {"holds": holds, "owner": room.of(name).get("owner")})


def _settle_travelers(room: RoomState) -> None:
    world = room.world
    for name, pose in room.poses.in_order():
        if not fits(room, pose):
            place = pose["place"] if pose["place"] in world.places else world.entry
            pose = standing_at(place, world.places[place].spawn)
        pose = alighted(room, name, pose)
        sensors = sensors_under(room, pose)
        room.poses.put(name, {**pose, "on": sensors})
        for sensor in sensors:
            room.update(sensor, {"occupants": [*room.occupants(sensor), name]})
