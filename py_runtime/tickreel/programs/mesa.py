"""What a Mesa model needs beyond any other class. `sim/values/mesa.py` reads its state."""

import itertools
import sys
from importlib import import_module
from typing import Any

from tickreel.programs.copying import copy_instance
from tickreel.sim.values.views import library_names


def is_model(kind: type) -> bool:
    return "mesa.Model" in library_names(kind)


def new_simulator(given: Any) -> Any:
    """For a model that asks for one. Of one in the config, only its attributes arrive."""
    devs = import_module("mesa.experimental.devs")
    is_continuous = isinstance(given, dict) and type(given.get("start_time")) is float
    return devs.DEVSimulator() if is_continuous else devs.ABMSimulator()


def step(model: Any) -> Any:
    """With a simulator, `model.step()` would leave out the events that are scheduled."""
    simulator = vars(model).get("simulator")
    if "mesa.Simulator" in library_names(type(simulator)) and simulator.model is model:
        return simulator.run_for(1)
    return model.step()


def copy_model(model: Any) -> Any:
    copies: dict[int, Any] = {}
    described: list[tuple[type, str, Any]] = []
    for part in vars(model).values():
        names = library_names(type(part))
        if "mesa.DataCollector" in names:
            copies |= {id(history): history.copy() for history in _histories(part)}
        if "mesa.Grid" in names:
            # Each grid has a class of its own for its cells, which leads to its property layers.
            kind = part.cell_klass
            copies[id(kind)] = type(kind.__name__, kind.__bases__, _class_attributes(kind))
            described += [
                (copies[id(kind)], name, member)
                for name, member in vars(kind).items()
                if hasattr(member, "layer")
            ]
    copy, members = copy_instance((model, [member for *_, member in described]), copies)
    for (kind, name, _), member in zip(described, members, strict=True):
        setattr(kind, name, member)
    if model in (counters := _agent_counters()):
        following = next(counters[model])
        counters[model], counters[copy] = itertools.count(following), itertools.count(following)
    return copy


def release_model(model: Any) -> None:
    """Mesa's classes would keep every copy alive."""
    _agent_counters().pop(model, None)
    if cells := sys.modules.get("mesa.discrete_space.cell"):
        for member in vars(cells.Cell).values():
            getattr(member, "cache_clear", lambda: None)()


def _histories(collector: Any) -> list[Any]:
    """Their entries never change, so copies can share them."""
    records = [vars(collector).get(name) for name in ("_agent_records", "_agenttype_records")]
    return [*collector.model_vars.values(), *filter(None, records)]


def _class_attributes(kind: type) -> dict[str, Any]:
    return {
        name: each for name, each in vars(kind).items() if name not in ("__dict__", "__weakref__")
    }


def _agent_counters() -> dict[Any, Any]:
    return getattr(sys.modules["mesa"].Agent, "_ids", {})
