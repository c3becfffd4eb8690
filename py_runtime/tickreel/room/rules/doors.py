"""Doors, which travelers open, and gates, which open by themselves. Neither closes on anybody."""

from tickreel.room.rules.movement import is_in_the_way
from tickreel.room.state import Declined, RoomState
from tickreel.room.world.format import Door, Gate
from tickreel.room.world.layout import as_title
from tickreel.sim.tick import Tick


def use_door(room: RoomState, traveler: str, name: str, door: Door) -> str:
    was_open = room.is_open(name)
    if not was_open:
        room.require(door.requires, traveler)
    elif is_in_the_way(room, name):
        raise Declined("somebody or something is in the way")
    room.update(name, {"open": not was_open})
    return f"{'closes' if was_open else 'opens'} {room.world.name_of(name)}"


def why_shut(room: RoomState, gate: Gate) -> str | None:
    return "nothing opens it" if gate.opens_when is None else room.unmet(gate.opens_when)


def move_gates(room: RoomState, tick: Tick) -> None:
    world = room.world
    concerned = set(room.unsettled.rows)
    for table, name in room.store.changes:
        if table in ("objects", "components"):
            concerned.update(world.gates_by_cause.get(name, ()))
    for name in sorted(concerned):
        if not isinstance(gate := world.objects[name], Gate):
            continue
        opens = why_shut(room, gate) is None
        if opens == room.is_open(name):
            room.unsettled.drop(name)
        elif opens or not is_in_the_way(room, name):
            room.unsettled.drop(name)
            room.update(name, {"open": opens})
            tick.mark("gate", f"{as_title(world.name_of(name))} {'opens' if opens else 'closes'}")
        elif name not in room.unsettled.rows:
            room.unsettled.put(name, True)
