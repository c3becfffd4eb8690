"""Admits each input, hands it to its rule, and marks what became of it."""

from typing import Any

from tickreel.room.rules import archiving, doors, intents, items, presence, vitals
from tickreel.room.rules.characters import Characters
from tickreel.room.rules.movement import jump, sit, steer
from tickreel.room.rules.platforms import reverse
from tickreel.room.rules.reach import can_reach
from tickreel.room.state import Declined, RoomState
from tickreel.room.world.format import Chest, Door, Gate, Item, Portal, Speaker, WorldObject
from tickreel.sim.authored import Invalid
from tickreel.sim.tick import Tick

_STEERED = intents.Receipt(True, "")
_REPEATED = intents.Receipt(False, "this action has been handled already")


def admit(room: RoomState, characters: Characters, tick: Tick, given: Any) -> intents.Receipt:
    """No input raises, so that one traveler cannot stop the room."""
    try:
        intent = intents.read_intent(given)
    except Invalid as error:
        tick.mark("declined", f"This input is no intent: {error}")
        return intents.Receipt(False, f"this is no intent: {error}")
    try:
        if isinstance(intent, intents.Archive):
            return intents.Receipt(True, archiving.archive(room, intent.traveler))
        if not isinstance(intent, intents.Join) and intent.traveler not in room.poses.rows:
            raise Declined("they are not in the room")
        if isinstance(intent, intents.Move):
            steer(room, intent)
            return _STEERED
        if isinstance(intent, intents.Action) and not _is_new(room, intent):
            return _REPEATED
        if not isinstance(
            intent, intents.Join | intents.Leave | intents.Return
        ) and room.has_fallen(intent.traveler):
            raise Declined("they have fallen, and must return to recover")
        text = _carry_out(room, characters, tick, intent)
    except Declined as reason:
        _mark(room, tick, "declined", intent, f"cannot {_aim_of(room, intent)}: {reason}")
        return intents.Receipt(False, str(reason))
    _mark(room, tick, _kind_of(intent), intent, text)
    return intents.Receipt(True, text)


def _is_new(room: RoomState, action: intents.Action) -> bool:
    """A declined action uses up its number too, or sending it again could succeed later."""
    traveler = room.travelers.rows[action.traveler]
    if action.seq <= traveler["seq"]:
        return False
    room.travelers.put(action.traveler, {**traveler, "seq": action.seq})
    return True


def _carry_out(
    room: RoomState,
    characters: Characters,
    tick: Tick,
    intent: intents.Join | intents.Leave | intents.Action,
) -> str:
    traveler = intent.traveler
    match intent:
        case intents.Join():
            return presence.join(room, intent)
        case intents.Leave():
            return presence.leave(room, tick, traveler)
        case intents.Return():
            return presence.return_to_entry(room, tick, traveler)
        case intents.UseAbility():
            return vitals.begin_channel(room, traveler)
        case intents.Jump() | intents.Sit():
            return (jump if isinstance(intent, intents.Jump) else sit)(room, traveler)
        case intents.Interact() if intent.target in room.world.characters:
            return _talk(room, characters, tick, traveler, intent.target)
        case intents.Interact():
            return _interact(room, tick, traveler, intent.target)
        case intents.Equip():
            return items.equip(room, traveler, intent.item)
        case intents.Stow():
            return items.stow(room, traveler)
        case intents.Deposit() | intents.Withdraw():
            if not isinstance(chest := _within_reach(room, traveler, intent.chest), Chest):
                raise Declined("it is no chest")
            transfer = items.deposit if isinstance(intent, intents.Deposit) else items.withdraw
            return transfer(room, traveler, intent.chest, chest, intent.item)


def _interact(room: RoomState, tick: Tick, traveler: str, name: str) -> str:
    match target := _within_reach(room, traveler, name):
        case Door():
            return doors.use_door(room, traveler, name, target)
        case Gate():
            raise Declined(doors.why_shut(room, target) or "it is open")
        case Item():
            return items.pick_up(room, traveler, name, target)
        case Chest():
            return items.look_into(room, traveler, name, target)
        case Portal():
            return presence.use_portal(room, tick, traveler, target)
        case Speaker():
            room.require(target.requires, traveler)
            return _hear_next_line(room, traveler, name)
    if name in room.bodies.rows:
        return reverse(room, name)
    behavior = room.behaviors.bound.get(name)
    if behavior is None or "onInteract" not in behavior.hooks:
        raise Declined("it does not respond to a touch")
    if room.behaviors.touch(tick, name, traveler):
        raise Declined("its response failed")  # the fault's text is the owner's alone
    return f"touches {room.world.name_of(name)}"


def _talk(room: RoomState, characters: Characters, tick: Tick, traveler: str, name: str) -> str:
    characters.greet(traveler, name)
    text, character = _hear_next_line(room, traveler, name), room.world.characters[name]
    has_heard_all = room.travelers.rows[traveler]["heard"][name] >= len(character.lines)
    if has_heard_all and character.combat is None:
        vitals.award(room, tick, traveler, character.keepsake)
    return text


def _hear_next_line(room: RoomState, traveler: str, name: str) -> str:
    row, lines = room.travelers.rows[traveler], room.world.lines_of(name)
    said = row["heard"].get(name, 0)
    room.travelers.put(
        traveler, {**row, "heard": {**row["heard"], name: said + 1}, "talked_to": name}
    )
    return f"hears {room.world.name_of(name)}: “{lines[said % len(lines)]}”"


def _within_reach(room: RoomState, traveler: str, name: str) -> WorldObject:
    if name not in room.world.objects and name not in room.bodies.rows:
        raise Declined("there is no such object")
    if not can_reach(room, room.poses.rows[traveler], name):
        raise Declined("it is out of reach")
    return room.world.objects.get(name) or room.bodies.plans[name].spec


def _kind_of(intent: intents.Intent) -> str:
    return str(intent.__struct_config__.tag)


def _aim_of(room: RoomState, intent: intents.Intent) -> str:
    if isinstance(intent, intents.UseAbility):
        return f"channel {room.world.file.ability.name}"
    if not isinstance(intent, intents.Interact | intents.Deposit | intents.Withdraw):
        return _kind_of(intent)
    name = intent.target if isinstance(intent, intents.Interact) else intent.chest
    return f"use {room.name_of(name)}"


def _mark(room: RoomState, tick: Tick, kind: str, intent: intents.Intent, text: str) -> None:
    known = room.travelers.rows.get(intent.traveler)
    if known is None:
        tick.mark(kind, f"{intent.traveler} {text}")
    else:
        tick.mark(kind, f"{known['name']} {text}", actor=intent.traveler)
