"""Admits each input, hands it to its rule, and marks what became of it."""

from typing import Any

from tickreel.room import doors, items, presence
from tickreel.room.intents import (
    Action,
    Deposit,
    Equip,
    Intent,
    Interact,
    Join,
    Leave,
    Move,
    Receipt,
    Return,
    Stow,
    Withdraw,
)
from tickreel.room.movement import can_reach, steer
from tickreel.room.state import Declined, RoomState
from tickreel.room.world.format import Chest, Door, Gate, Item, Portal, Speaker, WorldObject
from tickreel.sim.authored import Invalid, convert
from tickreel.sim.tick import Tick

_INTENT: Any = Intent
_STEERED = Receipt(True, "")
_REPEATED = Receipt(False, "this action has been handled already")


def admit(room: RoomState, tick: Tick, given: Any) -> Receipt:
    """No input raises, so that one traveler cannot stop the room."""
    try:
        intent: Intent = convert(given, _INTENT)
    except Invalid as error:
        tick.mark("declined", f"This input is no intent: {error}")
        return Receipt(False, f"this is no intent: {error}")
    try:
        if not isinstance(intent, Join) and intent.traveler not in room.poses.rows:
            raise Declined("they are not in the room")
        if isinstance(intent, Move):
            steer(room, intent)
            return _STEERED
        if isinstance(intent, Action) and not _is_new(room, intent):
            return _REPEATED
        text = _carry_out(room, tick, intent)
    except Declined as reason:
        _mark(room, tick, "declined", intent, f"cannot {_aim_of(room, intent)}: {reason}")
        return Receipt(False, str(reason))
    _mark(room, tick, _kind_of(intent), intent, text)
    return Receipt(True, text)


def _is_new(room: RoomState, action: Action) -> bool:
    """A declined action uses up its number too, or sending it again could succeed later."""
    traveler = room.travelers.rows[action.traveler]
    if action.seq <= traveler["seq"]:
        return False
    room.travelers.put(action.traveler, {**traveler, "seq": action.seq})
    return True


def _carry_out(room: RoomState, tick: Tick, intent: Join | Leave | Action) -> str:
    traveler = intent.traveler
    match intent:
        case Join():
            return presence.join(room, intent)
        case Leave():
            return presence.leave(room, traveler)
        case Return():
            return presence.return_to_entry(room, traveler)
        case Interact():
            return _interact(room, tick, traveler, intent.target)
        case Equip():
            return items.equip(room, traveler, intent.item)
        case Stow():
            return items.stow(room, traveler)
        case Deposit() | Withdraw():
            if not isinstance(chest := _within_reach(room, traveler, intent.chest), Chest):
                raise Declined("it is no chest")
            transfer = items.deposit if isinstance(intent, Deposit) else items.withdraw
            return transfer(room, traveler, intent.chest, chest, intent.item)


def _interact(room: RoomState, tick: Tick, traveler: str, name: str) -> str:
    match target := _within_reach(room, traveler, name):
        case Door():
            return doors.use_door(room, traveler, name, target)
        case Gate():
            raise Declined(room.unmet(target.opens_when) or "it is open")
        case Item():
            return items.pick_up(room, traveler, name, target)
        case Chest():
            return items.look_into(room, traveler, name, target)
        case Portal():
            return presence.use_portal(room, traveler, target)
        case Speaker():
            return _converse(room, traveler, name, target)
    behavior = room.behaviors.bound.get(name)
    if behavior is None or "onInteract" not in behavior.hooks:
        raise Declined("it does not respond to a touch")
    if room.behaviors.touch(tick, name, traveler):
        raise Declined("its response failed")  # the fault's text is the owner's alone
    return f"touches {room.world.name_of(name)}"


def _converse(room: RoomState, traveler: str, name: str, speaker: Speaker) -> str:
    room.require(speaker.requires, traveler)
    row = room.travelers.rows[traveler]
    said = row["heard"].get(name, 0)
    room.travelers.put(
        traveler, {**row, "heard": {**row["heard"], name: said + 1}, "talked_to": name}
    )
    return f"hears {room.world.name_of(name)}: “{speaker.lines[said % len(speaker.lines)]}”"


def _within_reach(room: RoomState, traveler: str, name: str) -> WorldObject:
    if name not in room.world.objects:
        raise Declined("there is no such object")
    if not can_reach(room, room.poses.rows[traveler], name):
        raise Declined("it is out of reach")
    return room.world.objects[name]


def _kind_of(intent: Intent) -> str:
    return str(intent.__struct_config__.tag)


def _aim_of(room: RoomState, intent: Intent) -> str:
    if not isinstance(intent, Interact | Deposit | Withdraw):
        return _kind_of(intent)
    name = intent.target if isinstance(intent, Interact) else intent.chest
    return f"use {room.world.name_of(name) if name in room.world.objects else name}"


def _mark(room: RoomState, tick: Tick, kind: str, intent: Intent, text: str) -> None:
    known = room.travelers.rows.get(intent.traveler)
    if known is None:
        tick.mark(kind, f"{intent.traveler} {text}")
    else:
        tick.mark(kind, f"{known['name']} {text}", actor=intent.traveler)
