"""How Mesa's classes are read: a model has `agents`, and a cell is its coordinate."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from tickreel.sim.values.views import Unread, View, renaming

_CELL_ATTRIBUTES = frozenset(["_position", "empty", "neighborhood"])


def _cells(space: Any, found: dict[str, Any]) -> dict[str, Any]:
    """Only what a model has put on its cells. Who stands there is in the agents."""
    cells = {}
    for coordinate, cell in found["_cells"].items():
        own = getattr(cell, "__dict__", {})
        if cell.properties or not _CELL_ATTRIBUTES.issuperset(own):
            cells[coordinate] = {
                **{name: own[name] for name in sorted(own.keys() - _CELL_ATTRIBUTES)},
                **cell.properties,
            }
    return {"cells": cells}


def _latest(collector: Any, found: dict[str, Any]) -> dict[str, Any]:
    """Each entry is hashed on the tick that adds it, so the history costs later ticks nothing."""
    series, tables = found["model_vars"], found["tables"]
    shown = {
        "entries": max(map(len, series.values()), default=0),
        "latest": {name: values[-1] for name, values in series.items() if values},
    }
    for name in ("agent_records", "agenttype_records"):
        if records := found.get(f"_{name}"):
            shown[f"latest_{name}"] = next(reversed(records.values()))
    return shown | ({"table_rows": Unread("a growing table")} if tables else {})


def _event(event: Any, found: dict[str, Any]) -> dict[str, Any]:
    function = found["fn"] and found["fn"]()
    return {"function": getattr(function, "__name__", None)}


def _continuous_agent(agent: Any, found: dict[str, Any]) -> dict[str, Any]:
    return {} if found.get("space") is None else {"position": agent.position}


VIEWS = {
    "mesa.Model": View(
        "_agents _agents_by_type _all_agents _rng _seed",
        lambda model, found: {
            "agents": list(found["_agents" if "_agents" in found else "_all_agents"])
        },
    ),
    "mesa.Agent": renaming("model", _mesa_cell="cell"),
    "mesa.DiscreteSpace": View("_cells _celllist _empties _kdtree all_cells cell_klass", _cells),
    "mesa.HasPropertyLayers": renaming(_mesa_property_layers="layers"),
    "mesa.PropertyLayer": renaming(_mesa_data="data"),
    "mesa.ContinuousSpaceAgent": View("_mesa_index space", _continuous_agent),
    # The spare rows of its positions are never initialised.
    "mesa.ContinuousSpace": View(
        "_agent_points _agent_positions _agent_to_index _index_to_agent active_agents "
        "agent_positions"
    ),
    "mesa._Grid": View("_empties _empties_built _empty_mask _grid _neighborhood_cache"),
    "mesa.DataCollector": View(
        "_agent_records _agenttype_records _collection_steps _validated agent_reporters "
        "agenttype_reporters model_reporters model_vars tables",
        _latest,
    ),
    "mesa.Simulator": View("model time_unit"),
    # Events are numbered through the whole process, and not for each model.
    "mesa.SimulationEvent": View("fn unique_id", _event),
    "mesa.Event": View("fn unique_id", _event),
}
CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "mesa.AbstractAgentSet": list,
    "mesa.AgentSet": list,
    "mesa.Cell": attrgetter("coordinate"),
    "mesa.CellCollection": lambda cells: [cell.coordinate for cell in cells],
}
