"""What a player's own controls show: all that is theirs, and what they can reach."""

import math

from msgspec import Struct

from tickreel.messages import Message
from tickreel.room.rules.movement import cell_of
from tickreel.room.rules.reach import REACH, can_reach, distance_to_body
from tickreel.room.rules.sight import distance, sees
from tickreel.room.rules.vitals import FULL_ENERGY, FULL_HEALTH
from tickreel.room.state import RoomState
from tickreel.room.views.traveler import last_line
from tickreel.room.world.format import Chest, Door, Gate, Item, Portal, Prop, SlidingGate, Speaker
from tickreel.room.world.layout import nearest_cell

_AROUND = range(-2, 3)


class Named(Struct):
    id: str
    name: str


class Target(Named):
    """Something within reach. `verb` says what using it does; `holds` is an open chest's."""

    verb: str
    holds: list[Named] | None = None


class AbilityState(Struct):
    """A traveler's ability. `channel` and `cooldown` are the shares of them that are left."""

    name: str
    cost: int
    channel: float | None
    cooldown: float


class Heard(Struct):
    """The last line that a traveler heard. `count` tells one hearing from the next."""

    speaker: str
    line: str
    count: int


class Hud(Message):
    """What one player's controls show. `targets` has the nearest first."""

    place: str
    seq: int
    health: int
    full_health: int
    energy: int
    full_energy: int
    ability: AbilityState
    satchel: list[Named]
    equipped: str | None
    keepsakes: list[str]
    targets: list[Target]
    heard: Heard | None


class Ack(Message):
    """What became of an action. A host sends it only once the action is in its database."""

    seq: int
    accepted: bool
    text: str


def hud_of(room: RoomState, traveler: str) -> Hud:
    world, own, vitals = room.world, room.travelers.rows[traveler], room.vitals.rows[traveler]
    ability, line, heard = world.file.ability, last_line(room, traveler), None
    if line is not None:
        heard = Heard(world.name_of(line["speaker"]), line["line"], sum(own["heard"].values()))
    channel = None if vitals["channel"] is None else _share(vitals["channel"], ability.channel)
    cooldown = _share(vitals["cooldown"], ability.cooldown)
    return Hud(
        place=room.poses.rows[traveler]["place"],
        seq=own["seq"],
        health=vitals["health"],
        full_health=FULL_HEALTH,
        energy=int(vitals["energy"]),
        full_energy=int(FULL_ENERGY),
        ability=AbilityState(ability.name, ability.cost, channel, cooldown),
        satchel=_named(room, own["satchel"]),
        equipped=own["equipped"],
        keepsakes=[world.keepsake_name(each) for each in own["keepsakes"]],
        targets=_targets(room, traveler),
        heard=heard,
    )


def _targets(room: RoomState, traveler: str) -> list[Target]:
    world, pose = room.world, room.poses.rows[traveler]
    (x, y), found = cell_of(pose), []
    cells = [(pose["place"], x + across, y + down) for down in _AROUND for across in _AROUND]
    for name in {name for cell in cells for name in world.usable.get(cell, ())}:
        if (verb := _verb(room, name)) and can_reach(room, pose, name):
            target = Target(name, world.name_of(name), verb, _holds(room, traveler, name))
            found.append((distance(pose, *nearest_cell(world.objects[name], x, y)), name, target))
    for box in room.bodies.index.at(pose["place"], pose["x"], pose["y"], REACH, REACH):
        plan = room.bodies.plans[box.id]
        if isinstance(plan.spec, SlidingGate) and can_reach(room, pose, box.id):
            target = Target(box.id, plan.name, "Reverse")
            found.append((distance_to_body(room, pose, box.id) + 0.5, box.id, target))
    for name, body in room.characters.rows.items():
        if world.characters[name].lines and sees(room, pose, body, REACH):
            target = Target(name, world.name_of(name), "Talk to")
            found.append((distance(pose, body["x"], body["y"]), name, target))
    return [target for _, _, target in sorted(found)]


def _verb(room: RoomState, name: str) -> str | None:
    match room.world.objects[name]:
        case Door():
            return "Close" if room.is_open(name) else "Open"
        case Gate():
            return None if room.is_open(name) else "Try"
        case Item():
            return None if room.of(name).get("taken") else "Pick up"
        case Chest():
            return "Look into"
        case Portal():
            return "Go through"
        case Speaker():
            return "Read" if room.world.look_of(name) in ("sign", "book") else "Talk to"
        case Prop() if (behavior := room.behaviors.bound.get(name)) is not None:
            return "Touch" if "onInteract" in behavior.hooks else None
    return None


def _holds(room: RoomState, traveler: str, name: str) -> list[Named] | None:
    chest = room.world.objects[name]
    if isinstance(chest, Chest) and room.owner(name, chest) in (None, traveler):
        return _named(room, room.contents(name, chest))
    return None


def _named(room: RoomState, items: list[str]) -> list[Named]:
    return [Named(item, room.world.name_of(item)) for item in items]


def _share(left: float, whole: float) -> float:
    """In twentieths, so that it changes less often than the tick."""
    return min(1.0, math.ceil(20 * left / whole) / 20) if whole else 0.0
