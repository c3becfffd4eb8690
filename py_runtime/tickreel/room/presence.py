"""Coming, going and traveling between places."""

from tickreel.room import vitals
from tickreel.room.intents import Join
from tickreel.room.movement import fits, standing_at
from tickreel.room.sensors import step_off_sensors
from tickreel.room.state import Declined, RoomState, Traveler
from tickreel.room.world.format import Cell, Portal
from tickreel.sim.tick import Tick

MAX_PRESENT = 256
MAX_KNOWN = 100_000


def join(room: RoomState, intent: Join) -> str:
    """A traveler who comes back keeps their first name, their satchel and their place."""
    name, world = intent.traveler, room.world
    if pose := room.poses.rows.get(name):
        room.poses.put(name, {**pose, "walking": False})
        return "reconnects"
    if len(room.poses.rows) == MAX_PRESENT:
        raise Declined(f"the room is full with {MAX_PRESENT} travelers")
    known = room.travelers.rows.get(name)
    traveler = _newcomer(room, intent) if known is None else known.copy()
    pose = traveler.pop("left_at", None)
    if pose is None or not fits(room, pose):
        pose = standing_at(world.entry, world.places[world.entry].spawn)
    room.travelers.put(name, traveler)
    room.poses.put(name, pose)
    if known is None:
        room.vitals.put(name, vitals.fresh_vitals())
    return "joins" if known is None else "is back"


def leave(room: RoomState, tick: Tick, name: str) -> str:
    vitals.break_channel(room, tick, name)
    pose = room.poses.rows[name]
    step_off_sensors(room, name)
    room.poses.drop(name)
    traveler = room.travelers.rows[name]
    room.travelers.put(name, {**traveler, "left_at": {**pose, "walking": False, "on": []}})
    return "leaves"


def use_portal(room: RoomState, tick: Tick, name: str, portal: Portal) -> str:
    room.require(portal.requires, name)
    return _travel(room, tick, name, portal.to.place, portal.to.at)


def return_to_entry(room: RoomState, tick: Tick, name: str) -> str:
    """It restores health and energy. Nothing holds back one who has fallen."""
    if not room.has_fallen(name):
        room.require(room.world.places[room.poses.rows[name]["place"]].return_requires, name)
    vitals.recover(room, name)
    return _travel(room, tick, name, room.world.entry, None)


def _travel(room: RoomState, tick: Tick, name: str, place: str, cell: Cell | None) -> str:
    vitals.break_channel(room, tick, name)
    x, y = cell or room.world.places[place].spawn
    room.poses.put(name, {**room.poses.rows[name], "place": place, "x": float(x), "y": float(y)})
    return f"arrives in {room.world.place_name(place)}"


def _newcomer(room: RoomState, intent: Join) -> Traveler:
    if room.world.has(intent.traveler):
        raise Declined("an object has this id")
    if len(room.travelers.rows) == MAX_KNOWN:
        raise Declined(f"the room knows {MAX_KNOWN:,} travelers already")
    name = (intent.name or "").strip(" ") or intent.traveler
    number = len(room.travelers.rows)
    return Traveler(
        name=name, number=number, seq=0, satchel=[], equipped=None, heard={}, keepsakes=[]
    )
