"""A script or graph by itself: on one object with the default state, and without a world."""

from collections.abc import Iterator
from typing import Any

from tickreel.programs.classes import describe
from tickreel.room.behavior.graphs import bind_graph
from tickreel.room.behavior.hooks import Behavior
from tickreel.room.behavior.profiles import CustomResponse, SensorResponse
from tickreel.room.behavior.runtime import Behaviors
from tickreel.room.behavior.scripted import bind_script
from tickreel.room.behavior.store import Store
from tickreel.room.behavior.tables import FINISH, BehaviorTables, is_parked
from tickreel.script import Fault
from tickreel.sim.authored import Invalid
from tickreel.sim.engine import Engine
from tickreel.sim.tick import Tick
from tickreel.sim.values import encode

_OBJECT = "object"


def response_kind(source: Any) -> str:
    """For a script that comes without a kind of behavior."""
    hooks = source.get("hooks") if isinstance(source, dict) else None
    is_sensor = isinstance(hooks, dict) and list(hooks) == ["onEvent"]
    return "sensor-response" if is_sensor else "custom-response"


def bind_alone(source: Any, *, for_touches: bool = False) -> Behavior:
    if not isinstance(source, dict):
        raise Invalid("", 'a script is an object such as {"format": 1, "hooks": {...}}')
    if "nodes" in source:
        behavior = bind_graph(source)
        if for_touches and "onInteract" not in behavior.hooks:
            raise Invalid("nodes", "it has no touch event, so a touch does nothing")
        return behavior
    is_sensor = not for_touches and response_kind(source) == "sensor-response"
    try:
        return bind_script((SensorResponse if is_sensor else CustomResponse)(script=source), {})
    except Invalid as error:
        raise Invalid(error.path.removeprefix("script").removeprefix("."), error.problem) from None


def touch_repeatedly(behavior: Behavior, touches: int, seed: int) -> Iterator[dict[str, Any]]:
    """The state, finish and fault after each touch, which takes one tick."""
    store = Store()
    tables = BehaviorTables(store, [_OBJECT], seed)
    behaviors = Behaviors({_OBJECT: behavior}, tables)

    class TouchedObject:
        def step(self, tick: Tick) -> Fault | None:
            store.begin_tick()
            behaviors.run_due_hooks(tick)
            return behaviors.touch(tick, _OBJECT, "traveler")

        def snapshot(self) -> object:
            return store.snapshot()

    engine = Engine(describe(TouchedObject), config=encode({}), seed=seed, rate=30)
    for _ in range(touches):
        fault = engine.step([], (), None)
        binding = tables.bindings.rows[_OBJECT]
        yield {
            "state": binding["state"],
            "finish": tables.component(_OBJECT, FINISH)["variant"],
            "fault": fault and f"{fault.path}: {fault.problem}",
            **({"parked": True} if is_parked(binding) else {}),
        }
