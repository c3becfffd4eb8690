"""A behavior, and one run of one of its hooks. Nothing that it does counts before `commit`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from tickreel.errors import BadValue
from tickreel.room.behavior.schema import StateType, check
from tickreel.room.behavior.spawning import BODY_ORDERS, BodyOrder, SpawnBody
from tickreel.room.behavior.tables import (
    COMPONENTS,
    BehaviorState,
    BehaviorTables,
    QueuedEvent,
    State,
)
from tickreel.script import Fault, Grants
from tickreel.script.graph import GraphFile
from tickreel.sim.authored import content_hash
from tickreel.sim.tick import Tick

MAX_PENDING_JOBS = 16
MAX_EVENTS = 256


@dataclass(frozen=True, kw_only=True)
class Behavior:
    """A runnable behavior. `revision` covers its source, grants, state, configuration and jobs.

    `version` is a module's own revision, which `migrate` gets along with an older state.
    """

    kind: str
    revision: str
    hooks: frozenset[str]
    grants: Grants
    listens: tuple[str, ...]
    configuration: Mapping[str, Any]
    state_type: StateType
    run: Callable[[str, "Transaction"], None]
    spawns: tuple[str, ...] = ()
    version: str | None = None
    migrate: Callable[[State, str], State] | None = None
    graph: GraphFile | None = None


def fresh_binding(behavior: Behavior) -> BehaviorState:
    state = behavior.state_type.default
    binding = BehaviorState(kind=behavior.kind, revision=behavior.revision, state=state)
    if behavior.version is not None:
        binding["version"] = behavior.version
    return binding


def revision_of(*parts: object) -> str:
    return content_hash(msgspec.to_builtins(parts))


class Transaction:
    """What a hook has staged. `tick.transaction()` must take back requests, cancels and marks.

    `reserved` command slots are the room's own.
    """

    def __init__(
        self, tables: BehaviorTables, tick: Tick, object: str, behavior: Behavior, event: Any
    ) -> None:
        self.tick = tick
        self.object = object
        self.behavior = behavior
        self.event = event
        self.reserved = 0
        self._tables = tables
        self._before = tables.bindings.rows[object]
        self._binding: BehaviorState = {**self._before}
        self._writes: dict[tuple[str, str], Any] = {}
        self._events: list[QueuedEvent] = []
        self._bodies: list[BodyOrder] = []

    @property
    def state(self) -> dict[str, Any]:
        """As it was when the hook began."""
        return self._before["state"]

    def read(self, component: str, object: str) -> dict[str, Any]:
        self._check_access(component, object, self.behavior.grants.reads, "read")
        return self._tables.component(object, component)

    def set_state(self, state: Any) -> None:
        self._binding["state"] = self.behavior.state_type.checked(state)

    def write(self, component: str, value: Any, object: str) -> None:
        if component in BODY_ORDERS:
            self.order_body(component, value)
            return
        self._check_access(component, object, self.behavior.grants.writes, "write")
        check(value, COMPONENTS[component].type, component)
        self._writes[object, component] = value

    def order_body(self, kind: str, value: Any) -> None:
        order, spawner = check(value, BODY_ORDERS[kind], kind), self._tables.spawner
        if spawner is None or not self.behavior.spawns:
            raise Fault("", "it has no grant to spawn or remove bodies")
        if isinstance(order, SpawnBody):
            _check_grant(order.blueprint, self.behavior.spawns, "spawn")
        spawner.check(self.object, [*self._bodies, order])
        self._bodies.append(order)

    def emit(self, name: str, value: Any) -> None:
        _check_grant(name, self.behavior.grants.events, "emit the event")
        if len(self._tables.events.rows) + len(self._events) == MAX_EVENTS:
            raise Fault("", f"a tick has room for {MAX_EVENTS} events")
        self._events.append(QueuedEvent(name=name, source=self.object, value=value))

    def random(self) -> float:
        draw = self._binding["draws"] = self._binding.get("draws", 0) + 1
        return self._tables.random(self.object, draw)

    def request_job(self, job: str, value: Any) -> int:
        _check_grant(job, self.behavior.grants.jobs, "request the job")
        pending = self._binding.get("requests", [])
        if len(pending) == MAX_PENDING_JOBS:
            raise Fault("", f"an object may wait for {MAX_PENDING_JOBS} jobs at a time")
        try:
            request = self.tick.request(job, value, actor=self.object)
        except BadValue as error:
            raise Fault("", str(error)) from None
        self._binding["requests"] = [*pending, request]
        return request

    def cancel_job(self, request: Any) -> None:
        """It does nothing for a request that has ended, or that is another object's."""
        pending = self._binding.get("requests", [])
        if type(request) is int and request in pending:
            self.tick.cancel(request)
            self._binding["requests"] = [each for each in pending if each != request]

    def move_cursor(self, sensor: str, occupants: list[str]) -> None:
        self.reserved += 1
        cursor = {**self._binding.get("cursor", {}), sensor: occupants}
        self._binding["cursor"] = {name: cursor[name] for name in sorted(cursor) if cursor[name]}

    def commit(self) -> None:
        """Everything has been checked, so this cannot fail halfway."""
        tables = self._tables
        if any(value is not self._before.get(key) for key, value in self._binding.items()):
            tables.bindings.put(self.object, self._binding)
        before, now = self._before.get("requests", []), self._binding.get("requests", [])
        for request in before:
            if request not in now:
                tables.requests.drop(str(request))
        for request in now:
            if request not in before:
                tables.requests.put(str(request), self.object)
        for (object, component), value in self._writes.items():
            if value != tables.component(object, component):
                written = tables.components.rows.get(object, {})
                tables.components.put(object, {**written, component: value})
        for event in self._events:
            tables.events.put(f"{len(tables.events.rows):03}", event)
        if self._bodies and tables.spawner is not None:
            tables.spawner.carry_out(self.tick, self.object, self._bodies)

    def _check_access(self, component: str, object: str, granted: Any, verb: str) -> None:
        _check_grant(component, granted, verb)
        if object not in self._tables.objects:
            raise Fault("", f"there is no object {object!r}")


def _check_grant(name: str, granted: tuple[str, ...], action: str) -> None:
    if name not in granted:
        raise Fault("", f"it has no grant to {action} {name!r}")
