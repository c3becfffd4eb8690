"""Crates: pushed, slowed by friction, and sharing their momentum when they collide."""

import math

from tickreel.room.physics.collisions import slid
from tickreel.room.physics.footing import LOST_BELOW, alighted, settled
from tickreel.room.physics.riding import Riding
from tickreel.room.rules.sensors import step_off_sensors
from tickreel.room.state import RoomState
from tickreel.room.state.bodies import BodyState, box_of, new_body
from tickreel.room.world.boxes import rounded
from tickreel.room.world.format import Crate
from tickreel.room.world.layout import as_title
from tickreel.sim.tick import Tick

PUSH = 20.0  # the force of one traveler
BRAKING = 10.0  # tiles a second that a friction of 1 takes away in a second
PUSHED_SPEED = 3.0

# For each crate, how many travelers push it along x and along y.
Pushes = dict[str, list[float]]


def move_crates(room: RoomState, tick: Tick, pushes: Pushes, seconds: float) -> None:
    bodies, riding = room.bodies, Riding(room)
    for id in sorted(bodies.awake | pushes.keys()):
        if not bodies.is_crate(id):
            continue
        if bodies.rows[id].get("z", 0) > LOST_BELOW:
            _move(riding, id, pushes.get(id, [0, 0]), seconds)
        else:
            _bring_back(riding, tick, id)


def _spec_of(room: RoomState, id: str) -> Crate:
    spec = room.bodies.plans[id].spec
    assert isinstance(spec, Crate)
    return spec


def _move(riding: Riding, id: str, push: list[float], seconds: float) -> None:
    room, bodies = riding.room, riding.room.bodies
    row, start = bodies.rows[id], bodies.index.boxes[id]
    velocity, end = _velocity(row, _spec_of(room, id), push, seconds), start
    riders = riding.riders_of(start) if any(velocity) else []
    for axis in (0, 1):
        step, before = velocity[axis] * seconds, end.y if axis else end.x
        end, met = slid(room, end, axis, step, riding.crowd, riders) if step else (end, None)
        if (end.y if axis else end.x) != rounded(before + step):
            velocity[axis] = _collide(room, id, met, axis, velocity[axis])
    moved: BodyState = {**row, "x": end.x, "y": end.y, "velocity": velocity}
    moved = settled(room, id, moved, bodies.plans[id].half, seconds)
    moved["awake"] = any(velocity) or "rise" in moved
    bodies.put(id, moved)
    if (now := bodies.index.boxes[id]) != start:
        shift = now.x - start.x, now.y - start.y, now.low - start.low
        if riders := riders or riding.riders_of(start):
            riding.carry(id, riders, shift)
        bodies.wake_crates_at(start)
        bodies.wake_crates_at(now)


def _velocity(row: BodyState, spec: Crate, push: list[float], seconds: float) -> list[float]:
    pushed = []
    for speed, share in zip(row["velocity"], push, strict=True):
        most = max(abs(speed), PUSHED_SPEED)
        pushed.append(min(max(speed + share * PUSH / spec.mass * seconds, -most), most))
    across, down = pushed
    speed = math.sqrt(across * across + down * down)
    left = speed if "rise" in row else max(0.0, speed - BRAKING * spec.friction * seconds)
    return [rounded(each * left / speed) if speed else 0.0 for each in pushed]


def _collide(room: RoomState, id: str, met: str | None, axis: int, speed: float) -> float:
    """Two crates go on together. Anything else stops it."""
    if met is None or not room.bodies.is_crate(met):
        return 0.0
    other = room.bodies.rows[met]
    mass, other_mass = _spec_of(room, id).mass, _spec_of(room, met).mass
    velocity = list(other["velocity"])
    if (speed - velocity[axis]) * speed <= 0:
        return speed  # the other is getting away
    velocity[axis] = rounded((speed * mass + velocity[axis] * other_mass) / (mass + other_mass))
    room.bodies.put(met, {**other, "velocity": velocity, "awake": True})
    return velocity[axis]


def _bring_back(riding: Riding, tick: Tick, id: str) -> None:
    """One that fell into a pit starts again once its tile is free. A spawned one is gone."""
    room, bodies = riding.room, riding.room.bodies
    plan = bodies.plans[id]
    if "blueprint" in bodies.rows[id]:
        step_off_sensors(room, id)
        bodies.drop(id)
    else:
        home = new_body(plan, room.world.place_of(id), plan.spec.at)
        if riding.crowd.touching(box_of(id, plan, home)):
            return
        bodies.put(id, alighted(room, id, home, plan.half))
    tick.mark("fall", f"{as_title(plan.name)} falls into a pit", actor=id)
