"""What a Mesa model needs beyond any other class. `sim/values/mesa.py` reads its state."""

import itertools
import sys
from collections.abc import Collection
from importlib import import_module
from typing import Any

from tickreel.programs.copying import copy_instance
from tickreel.sim.values.views import library_names


def is_model(kind: type) -> bool:
    return "mesa.Model" in library_names(kind)


def rebuild_arguments(kind: type, config: dict[str, Any], takes: Collection[str]) -> None:
    """Of a simulator or a scenario in the config, only the attributes arrive."""
    if "simulator" in takes:
        devs, given = import_module("mesa.experimental.devs"), config.get("simulator")
        is_continuous = isinstance(given, dict) and type(given.get("start_time")) is float
        config["simulator"] = devs.DEVSimulator() if is_continuous else devs.ABMSimulator()
    if isinstance(config.get("scenario"), dict) and (
        module := sys.modules.get("mesa.experimental.scenarios")
    ):
        names = vars(sys.modules[kind.__module__]).values()
        own = {
            each for each in names if isinstance(each, type) and module.Scenario in each.__mro__[1:]
        }
        config["scenario"] = (own.pop() if len(own) == 1 else module.Scenario)(**config["scenario"])


def step(model: Any) -> Any:
    """With a simulator, `model.step()` would leave out the events that are scheduled."""
    simulator = vars(model).get("simulator")
    if "mesa.Simulator" in library_names(type(simulator)) and simulator.model is model:
        return simulator.run_for(1)
    return model.step()


def copy_model(model: Any) -> Any:
    copies: dict[int, Any] = {}
    layers: list[tuple[type, str, Any]] = []
    for part in vars(model).values():
        names = library_names(type(part))
        if "mesa.DataCollector" in names:
            copies |= {id(history): history.copy() for history in _histories(part)}
        if "mesa.Grid" in names:
            # Each grid has a class of its own for its cells, which leads to its property layers.
            kind = part.cell_klass
            copies[id(kind)] = own = type(kind.__name__, kind.__bases__, _class_attributes(kind))
            layers += [(own, name, vars(kind)[name]) for name in part._mesa_property_layers]
    accessors = [(each.fget, each.fset) if type(each) is property else each for *_, each in layers]
    copy, accessors = copy_instance((model, accessors), copies)
    for (kind, name, _), accessor in zip(layers, accessors, strict=True):
        setattr(kind, name, property(*accessor) if type(accessor) is tuple else accessor)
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
