"""Plates and areas, whose occupants come from where travelers and crates stand."""

from tickreel.room.rules.movement import cell_of
from tickreel.room.state import Pose, RoomState
from tickreel.room.state.bodies import Located
from tickreel.room.world.format import Sensor
from tickreel.sim.tick import Tick


def notice_occupants(room: RoomState) -> None:
    for table, id in list(room.store.changes):
        if table == "poses" and (pose := room.poses.rows.get(id)):
            x, y = cell_of(pose)
            if pose["on"] or room.world.may_have_sensor(pose["place"], x, y):
                _stand_on(room, id, sensors_under(room, pose))
        elif table == "bodies" and room.bodies.is_crate(id):
            _stand_on(room, id, _plates_under(room, room.bodies.rows[id]))


def sensors_under(room: RoomState, pose: Pose) -> list[str]:
    return [*_plates_under(room, pose), *room.world.areas_at(pose["place"], *cell_of(pose))]


def step_off_sensors(room: RoomState, id: str) -> None:
    _stand_on(room, id, [])


def notify_listeners(room: RoomState, tick: Tick) -> None:
    """A listener whose hook faults stays unsettled, and hears the same on the next tick."""
    world = room.world
    listeners = room.unsettled.rows.keys() & room.behaviors.bound.keys()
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


def _plates_under(room: RoomState, row: Located) -> list[str]:
    is_on_the_floor = "rise" not in row and "ride" not in row
    return room.world.plates_at(row["place"], *cell_of(row)) if is_on_the_floor else []


def _stand_on(room: RoomState, id: str, sensors: list[str]) -> None:
    pose = room.poses.rows.get(id)
    before = room.bodies.rows[id].get("on", []) if pose is None else pose["on"]
    if sensors == before:
        return
    for sensor in sorted(set(sensors) ^ set(before)):
        room.update(sensor, {"occupants": sorted(set(room.occupants(sensor)) ^ {id})})
    if pose is None:
        room.bodies.put(id, {**room.bodies.rows[id], "on": sensors})
    else:
        room.poses.put(id, {**pose, "on": sensors})
