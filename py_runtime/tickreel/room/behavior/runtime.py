"""Runs the hooks of a world's behaviors, each in a transaction of its own."""

from collections.abc import Mapping
from typing import Any

from tickreel.room.behavior.hooks import Behavior, Transaction, fresh_binding
from tickreel.room.behavior.tables import MAX_FAULTS, BehaviorTables, LastFault, is_parked
from tickreel.script import Fault
from tickreel.script.data import checked_data
from tickreel.sim.jobs import Result
from tickreel.sim.tick import Tick

_MAX_ERROR = 200
# A script may keep this text, so recorded reels depend on it.
_UNFIT = "The result is past the limits of a script's data."
PARKED = f"it is parked after {MAX_FAULTS} faults, until its script or configuration changes"


class Behaviors:
    """The runner of hooks. `bound` has each object's or system's behavior, in running order."""

    def __init__(self, bound: Mapping[str, Behavior], tables: BehaviorTables) -> None:
        self.bound = bound
        self.tables = tables
        self._tickers = [name for name, behavior in bound.items() if "onTick" in behavior.hooks]
        self._listeners: dict[str, list[str]] = {}
        for name, behavior in bound.items():
            self.start_fresh(name)
            for event in behavior.listens:
                self._listeners.setdefault(event, []).append(name)

    def start_fresh(self, object: str) -> None:
        behavior = self.bound[object]
        self.tables.bindings.put(object, fresh_binding(behavior))
        if "onSpawn" in behavior.hooks:
            self.tables.unspawned.put(object, True)

    def run_due_hooks(self, tick: Tick) -> None:
        """Spawns, then the results that have come, then the events of the last tick."""
        tables = self.tables
        events = tables.events.in_order()
        for key, _ in events:
            tables.events.drop(key)
        for object, _ in tables.unspawned.in_order():
            tables.unspawned.drop(object)
            self._run(tick, object, "onSpawn", {})
        for result in tick.results:
            self._deliver(tick, result)
        for _, event in events:
            for object in self._listeners.get(event["name"], ()):
                self._run(tick, object, "onEvent", event)

    def run_tick_hooks(self, tick: Tick) -> None:
        for object in self._tickers:
            self._run(tick, object, "onTick", {})

    def touch(self, tick: Tick, object: str, actor: str) -> Fault | None:
        return self._run(tick, object, "onInteract", {"action": "touch", "actor": actor})

    def sense(self, tick: Tick, object: str, occupants: Mapping[str, list[str]]) -> bool:
        """Tells an object how its sensors differ from its cursor. After a fault, call it again."""
        cursor = self.tables.bindings.rows[object].get("cursor", {})
        # After an edit, the cursor may name a sensor that is gone. Everybody has left that one.
        for sensor in dict.fromkeys([*occupants, *cursor]):
            known, present = cursor.get(sensor, []), occupants.get(sensor, [])
            if known == present:
                continue
            event = {
                "name": "sensor",
                "source": sensor,
                "occupied": any(occupants.values()),
                "occupants": len(present),
                "entered": len(set(present) - set(known)),
                "exited": len(set(known) - set(present)),
            }
            if self._run(tick, object, "onEvent", event, (sensor, present)):
                return is_parked(self.tables.bindings.rows[object])
        return True

    def _deliver(self, tick: Tick, result: Result) -> None:
        tables = self.tables
        object = tables.requests.rows.get(str(result.id))
        if object is None:
            why = "its object is gone, has changed or has cancelled it"
            tick.mark("dropped", f"The result of {result.job} #{result.id} is dropped: {why}")
            return
        # The request is over even if the hook fails.
        tables.requests.drop(str(result.id))
        binding = tables.bindings.rows[object]
        pending = [each for each in binding["requests"] if each != result.id]
        tables.bindings.put(object, {**binding, "requests": pending})
        event = {
            "requestId": result.id,
            "job": result.job,
            "outcome": result.outcome,
            "value": result.value,
            "error": result.error and result.error[:_MAX_ERROR],
        }
        try:
            checked_data(event, "")
        except Fault as fault:  # the hook could not even look at it, and would be parked for that
            tick.mark("dropped", f"{_UNFIT} {fault.problem}", actor=object)
            event |= {"outcome": "failed", "value": None, "error": _UNFIT}
        self._run(tick, object, "onJobResult", event)

    def _run(
        self,
        tick: Tick,
        object: str,
        hook: str,
        event: Any,
        cursor: tuple[str, list[str]] | None = None,
    ) -> Fault | None:
        behavior, binding = self.bound[object], self.tables.bindings.rows[object]
        if hook not in behavior.hooks:
            return None
        if is_parked(binding):
            return Fault(binding["fault"]["path"], PARKED)
        transaction = Transaction(self.tables, tick, object, behavior, event)
        if cursor is not None:
            transaction.move_cursor(*cursor)
        try:
            with tick.transaction():
                behavior.run(hook, transaction)
        except Fault as fault:
            last = LastFault(tick=tick.number, path=fault.path)
            binding = {**binding, "faults": binding.get("faults", 0) + 1, "fault": last}
            self.tables.bindings.put(object, binding)
            tick.mark("fault", f"{fault.path}: {fault.problem}", actor=object)
            if is_parked(binding):
                tick.mark("parked", PARKED.capitalize(), actor=object)
            return fault
        transaction.commit()
        return None
