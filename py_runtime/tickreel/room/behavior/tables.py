"""The tables in which behaviors keep everything."""

import hashlib
from collections.abc import Collection
from typing import Any, TypedDict

from tickreel.room.behavior.binding import BehaviorState
from tickreel.room.behavior.components import COMPONENTS, FINISH
from tickreel.room.behavior.spawning import Spawner
from tickreel.room.behavior.store import RowTable, Store


class QueuedEvent(TypedDict):
    name: str
    source: str
    value: Any


class BehaviorTables:
    """`requests` names the object that waits for each. `events` are for the next tick."""

    def __init__(self, store: Store, objects: Collection[str], salt: int) -> None:
        self.objects = objects
        self.bindings: RowTable[BehaviorState] = store.table("behaviors")
        self.components: RowTable[dict[str, Any]] = store.table("components")
        self.requests: RowTable[str] = store.table("requests")
        self.events: RowTable[QueuedEvent] = store.table("events")
        self.unspawned: RowTable[bool] = store.table("unspawned")
        self.spawner: Spawner | None = None
        self._salt = salt

    def component(self, object: str, name: str) -> dict[str, Any]:
        written = self.components.rows.get(object, {})
        value: dict[str, Any] = written.get(name, COMPONENTS[name].default)
        return value

    def is_active(self, object: str) -> bool:
        return bool(self.component(object, FINISH)["variant"] == "active")

    def random(self, object: str, draw: int) -> float:
        """Each object has a stream of its own, which is all in the count of its draws."""
        digest = hashlib.blake2b(f"{self._salt}:{object}:{draw}".encode(), digest_size=8).digest()
        return (int.from_bytes(digest, "big") >> 11) / 2**53
