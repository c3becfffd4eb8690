"""A traveler's health, energy, ability and keepsakes."""

from tickreel.room.state import Declined, RoomState, Vitals
from tickreel.sim.tick import Tick

FULL_HEALTH = 100
FULL_ENERGY = 100.0
ENERGY_A_SECOND = 5
FRESH = Vitals(health=FULL_HEALTH, energy=FULL_ENERGY, channel=None, cooldown=0.0)
_DIGITS = 6
_ROUNDING = 1e-4  # of a time that is counted down in rounded steps


def begin_channel(room: RoomState, traveler: str) -> str:
    """The cost is paid now, and stays paid if the channel is broken."""
    vitals, ability = room.vitals.rows[traveler], room.world.file.ability
    if vitals["channel"] is not None:
        raise Declined("they are channelling already")
    if vitals["cooldown"]:
        raise Declined("it is cooling down")
    if vitals["energy"] < ability.cost:
        raise Declined(f"it takes {ability.cost} energy")
    energy = round(vitals["energy"] - ability.cost, _DIGITS)
    room.vitals.put(traveler, {**vitals, "energy": energy, "channel": float(ability.channel)})
    return f"channels {ability.name}"


def break_channel(room: RoomState, tick: Tick, traveler: str) -> None:
    vitals, ability = room.vitals.rows[traveler], room.world.file.ability
    if vitals["channel"] is not None:
        room.vitals.put(traveler, {**vitals, "channel": None, "cooldown": float(ability.cooldown)})
        tell(room, tick, "cancelled", traveler, f"loses hold of {ability.name}")


def pass_time(room: RoomState, seconds: float) -> list[str]:
    """Gives the travelers whose channels are complete. Those who are away do not recover."""
    complete = []
    for traveler in sorted(room.poses.rows):
        vitals = room.vitals.rows[traveler]
        if vitals["channel"] is not None:
            if left := counted_down(vitals["channel"], seconds):
                room.vitals.put(traveler, {**vitals, "channel": left})
            else:
                cooldown = float(room.world.file.ability.cooldown)
                room.vitals.put(traveler, {**vitals, "channel": None, "cooldown": cooldown})
                complete.append(traveler)
        elif vitals["health"] and (vitals["cooldown"] or vitals["energy"] < FULL_ENERGY):
            energy = min(FULL_ENERGY, round(vitals["energy"] + ENERGY_A_SECOND * seconds, _DIGITS))
            cooldown = counted_down(vitals["cooldown"], seconds) if vitals["cooldown"] else 0.0
            room.vitals.put(traveler, {**vitals, "energy": energy, "cooldown": cooldown})
    return complete


def wound(room: RoomState, tick: Tick, traveler: str, damage: int) -> None:
    vitals = room.vitals.rows[traveler]
    room.vitals.put(traveler, {**vitals, "health": max(0, vitals["health"] - damage)})
    if room.has_fallen(traveler):
        break_channel(room, tick, traveler)
        room.poses.put(traveler, {**room.poses.rows[traveler], "walking": False})
        tell(room, tick, "defeat", traveler, "falls")


def recover(room: RoomState, traveler: str) -> None:
    vitals = room.vitals.rows[traveler]
    room.vitals.put(traveler, {**vitals, "health": FULL_HEALTH, "energy": FULL_ENERGY})


def award(room: RoomState, tick: Tick, traveler: str, keepsake: str | None) -> None:
    """Each traveler gets each keepsake once, even while away."""
    if keepsake is None:
        return
    if (row := room.travelers.rows.get(traveler)) is None:
        room.archive.owed.put(traveler, [*room.archive.owed.rows.get(traveler, []), keepsake])
    elif keepsake not in row["keepsakes"]:
        room.travelers.put(traveler, {**row, "keepsakes": [*row["keepsakes"], keepsake]})
        tell(room, tick, "keepsake", traveler, f"earns {room.world.keepsake_name(keepsake)}")


def tell(room: RoomState, tick: Tick, kind: str, traveler: str, text: str) -> None:
    tick.mark(kind, f"{room.travelers.rows[traveler]['name']} {text}", actor=traveler)


def counted_down(seconds: float, passed: float) -> float:
    left = round(seconds - passed, _DIGITS)
    return left if left > _ROUNDING else 0.0
