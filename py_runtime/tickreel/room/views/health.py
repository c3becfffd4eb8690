"""How an object's behavior is doing, with none of its state."""

from msgspec import Struct

from tickreel.room.behavior.tables import is_parked
from tickreel.room.state import RoomState


class Health(Struct):
    kind: str
    revision: str
    faults: int
    parked: bool
    fault_tick: int | None
    fault_path: str | None


def health_of(room: RoomState, object: str) -> Health | None:
    if (binding := room.behavior_tables.bindings.rows.get(object)) is None:
        return None
    fault = binding.get("fault")
    return Health(
        kind=binding["kind"],
        revision=binding["revision"],
        faults=binding.get("faults", 0),
        parked=is_parked(binding),
        fault_tick=fault["tick"] if fault else None,
        fault_path=fault["path"] if fault else None,
    )
