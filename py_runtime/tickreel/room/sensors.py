"""Plates and areas, whose occupants come from where travelers stand and from nothing else."""

from tickreel.room.movement import cell_of
from tickreel.room.state import RoomState
from tickreel.room.world.format import Sensor
from tickreel.sim.tick import Tick


def notice_travelers(room: RoomState) -> None:
    for table, traveler in list(room.store.changes):
        if table == "poses" and (pose := room.poses.rows.get(traveler)):
            _stand_on(room, traveler, room.world.sensors_at(pose["place"], *cell_of(pose)))


def step_off_sensors(room: RoomState, traveler: str) -> None:
    _stand_on(room, traveler, [])


def notify_listeners(room: RoomState, tick: Tick) -> None:
    """A listener whose hook faults stays unsettled, and hears the same on the next tick."""
    world = room.world
    listeners = {name for name in room.unsettled.rows if name in room.behaviors.bound}
    for table, name in room.store.changes:
        if table == "objects" and isinstance(sensor := world.objects[name], Sensor):
            listeners.update(sensor.notifies)
    for name in sorted(listeners):
        sensors = world.sensors_by_listener.get(name, ())
        occupants = {sensor: room.occupants(sensor) for sensor in sensors}
        if room.behaviors.sense(tick, name, occupants):
            room.unsettled.drop(name)
        else:
            room.unsettled.put(name, True)


def _stand_on(room: RoomState, traveler: str, sensors: list[str]) -> None:
    pose = room.poses.rows[traveler]
    if sensors == pose["on"]:
        return
    for sensor in sorted(set(sensors) ^ set(pose["on"])):
        room.update(sensor, {"occupants": sorted(set(room.occupants(sensor)) ^ {traveler})})
    room.poses.put(traveler, {**pose, "on": sensors})
