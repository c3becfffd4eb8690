"""A body that goes through a portal with all that is aboard, within one tick, or not at all."""

from tickreel.room import vitals
from tickreel.room.bodies.collisions import is_clear
from tickreel.room.bodies.fleet import BodyState, new_body, solid_of
from tickreel.room.bodies.footing import alighted
from tickreel.room.bodies.riding import Traffic
from tickreel.room.bodies.space import Solid, rounded, stands_over
from tickreel.room.state import Declined, RoomState
from tickreel.room.world.courses import hindrance
from tickreel.room.world.format import Cell, Portal, SlidingGate
from tickreel.sim.tick import Tick


def cargo_under(room: RoomState, traveler: str) -> str | None:
    """The lowest body that carries them and may cross."""
    found, solids = None, room.fleet.index.solids
    below = solids.get(room.poses.rows[traveler].get("ride", ""))
    while below is not None:
        spec = room.fleet.plans[below.id].spec
        found = below.id if not isinstance(spec, SlidingGate) and spec.cargo else found
        lower = solids.get(room.fleet.rows[below.id].get("ride", ""))
        below = (
            lower if lower and below.overlaps(*lower[2:6]) and stands_over(below, lower) else None
        )
    return found


def cross(room: RoomState, tick: Tick, cargo: str, portal: Portal) -> str:
    traffic, fleet, plan = Traffic(room), room.fleet, room.fleet.plans[cargo]
    riders, start = traffic.all_aboard(cargo), fleet.index.solids[cargo]
    travelers = [rider for rider in riders if rider in room.poses.rows]
    for traveler in travelers:
        if reason := room.unmet(portal.requires, traveler):
            raise Declined(f"for {room.name_of(traveler)}, {reason}")
    arrived = _arrived(room, cargo, portal)
    end = solid_of(cargo, plan, arrived)
    moved = [_shifted(traffic.solid_of(rider), start, end) for rider in riders]
    _require_room(traffic, end, arrived.get("z", 0.0), {cargo, *riders})
    for solid in moved:
        _require_room(traffic, solid, solid.low, {cargo, *riders})
    _require_course(room, cargo, portal)
    fleet.put(cargo, arrived)
    for solid in moved:
        room.relocate(solid.id, solid.place, solid.x, solid.y, solid.low)
    for traveler in travelers:
        vitals.break_channel(room, tick, traveler)
    fleet.wake_crates_at(start)
    *others, last = map(room.name_of, riders)
    aboard = f"{', '.join(others)} and {last}" if others else last
    return f"brings {plan.name} to {room.world.place_name(end.place)}, with {aboard} aboard"


def _arrived(room: RoomState, cargo: str, portal: Portal) -> BodyState:
    """Its path starts again from there."""
    to, plan, before = portal.to, room.fleet.plans[cargo], room.fleet.rows[cargo]
    fresh = new_body(plan, to.place, _berth(room, portal))
    if "blueprint" in before:
        fresh["blueprint"] = before["blueprint"]
    if plan.course is not None:
        return fresh
    fresh["velocity"], fresh["on"] = [0.0, 0.0], before["on"]
    return alighted(room, cargo, fresh, plan.half)


def _berth(room: RoomState, portal: Portal) -> Cell:
    to = portal.to
    return to.cargo_at or to.at or room.world.places[to.place].spawn


def _require_course(room: RoomState, cargo: str, portal: Portal) -> None:
    """A ferry that could never reach its next stop would strand its riders."""
    plan, place = room.fleet.plans[cargo], portal.to.place
    if not room.fleet.has_path(cargo):
        return
    if why := hindrance(room.world, place, plan, _berth(room, portal)):
        name = room.world.place_name(place)
        raise Declined(f"the path of {plan.name} has no room in {name}, where {why}")


def _shifted(solid: Solid, start: Solid, end: Solid) -> Solid:
    up = end.high - start.high
    x, y = rounded(solid.x + end.x - start.x), rounded(solid.y + end.y - start.y)
    return solid._replace(
        place=end.place, x=x, y=y, low=rounded(solid.low + up), high=solid.high + up
    )


def _require_room(traffic: Traffic, solid: Solid, feet: float, party: set[str]) -> None:
    room, place = traffic.room, traffic.room.world.place_name(solid.place)
    if not is_clear(room, solid, feet):
        raise Declined(f"there is no room for {room.name_of(solid.id)} in {place}")
    for other in (*room.fleet.index.at(*solid[1:6]), *traffic.crowd.at(*solid[1:6])):
        is_beneath = other.high <= solid.low
        if other.id not in party and not is_beneath:
            raise Declined(f"{room.name_of(other.id)} is in the way in {place}")
