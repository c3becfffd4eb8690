"""The tables in which behaviors keep everything."""

import hashlib
from collections.abc import Collection
from typing import Annotated, Any, Literal, NamedTuple, NotRequired, TypedDict

import msgspec

from tickreel.room.behavior.spawning import Spawner
from tickreel.room.behavior.store import RowTable, Store

FINISH = "MaterialSelection"
LABEL = "Label"
MAX_FAULTS = 3

State = dict[str, Any]


class _MaterialSelection(msgspec.Struct, forbid_unknown_fields=True):
    variant: Literal["active", "inactive"]


class _Label(msgspec.Struct, forbid_unknown_fields=True):
    text: Annotated[str, msgspec.Meta(max_length=80)]


class Component(NamedTuple):
    type: type
    default: dict[str, Any]


# The public parts of an object that a hook may be granted.
COMPONENTS = {
    LABEL: Component(_Label, {"text": ""}),
    FINISH: Component(_MaterialSelection, {"variant": "inactive"}),
}


class LastFault(TypedDict):
    """When and where a hook faulted. The message is only a mark, as wording must not be hashed."""

    tick: int
    path: str


class BehaviorState(TypedDict):
    """A behavior's row. `cursor` has, for each occupied sensor, whom it has been told of."""

    kind: str
    revision: str
    state: State
    version: NotRequired[str]
    draws: NotRequired[int]
    requests: NotRequired[list[int]]
    cursor: NotRequired[dict[str, list[str]]]
    faults: NotRequired[int]
    fault: NotRequired[LastFault]


def is_parked(binding: BehaviorState) -> bool:
    return binding.get("faults", 0) >= MAX_FAULTS


class QueuedEvent(TypedDict):
    name: str
    source: str
    value: Any


class BehaviorTables:
    """The behaviors' state. `requests` names who waits for each; `events` are for the next tick."""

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
