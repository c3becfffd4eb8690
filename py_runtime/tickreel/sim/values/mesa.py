"""How Mesa's classes are read: a model has `agents`, and a cell is its coordinate."""

import zlib
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from tickreel.sim.values.packing import pack
from tickreel.sim.values.views import Unread, View, renaming

_TABLE = Unread("a growing table")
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
    return {"cells": cells, "connections": _checksum_of_links(list(found["_cells"].values()))}


def _checksum_of_links(cells: list[Any]) -> int:
    """A model may rewire its space, or change how many a cell takes."""
    numbers = {id(cell): number for number, cell in enumerate(cells)}
    links = [
        [cell.capacity, *map(numbers.get, map(id, cell.connections.values()))] for cell in cells
    ]
    return zlib.crc32(pack(links, float))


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
    return shown | ({"table_rows": _TABLE} if tables else {})


def _event(event: Any, found: dict[str, Any]) -> dict[str, Any]:
    function = found["fn"] and found["fn"]()
    return {"function": getattr(function, "__name__", None)}


def _continuous_agent(agent: Any, found: dict[str, Any]) -> dict[str, Any]:
    return {} if found.get("space") is None else {"position": agent.position}


def _model(model: Any, found: dict[str, Any]) -> dict[str, Any]:
    renamed = {name[1:]: found[name] for name in ("_scenario", "_time") if name in found}
    return {"agents": list(model.agents), **renamed}


def _last_of(entries: Any) -> Any:
    return entries[-1] if entries else None


# They cover Mesa 3.3 to 3.5.
VIEWS = {
    "mesa.Model": View(
        "_agents _agents_by_type _all_agents _batch_context _default_schedule _rng _scenario _seed "
        "_suppress _time subscribers",
        _model,
    ),
    "mesa.Scenario": View("_scenario_id model"),
    "mesa.Agent": renaming("model", _mesa_cell="cell"),
    "mesa.DiscreteSpace": View("_cells _celllist _empties _kdtree all_cells cell_klass", _cells),
    "mesa.HasPropertyLayers": renaming(_mesa_property_layers="layers"),
    "mesa.PropertyLayer": renaming(_data="data", _mesa_data="data"),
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
    "mesa.DatasetStorage": View("blocks", lambda _, found: {"latest": _last_of(found["blocks"])}),
    "mesa.JSONDataRecorder": View(
        "data output_dir",
        lambda _, found: {"latest": {name: _last_of(rows) for name, rows in found["data"].items()}},
    ),
    "mesa.BaseDataSet": View("agents model"),
    "mesa.NumpyAgentDataSet": View(
        "_agent_data _agent_ids _agent_to_index _index_to_agent", lambda its, _: {"data": its.data}
    ),
    "mesa.TableDataSet": View("", lambda *_: {"rows": _TABLE}),
    "mesa.EventGenerator": View("model"),
    "mesa.EventList": View("_self_ref"),
    "mesa.Simulator": View("model time_unit"),
    # Events are numbered through the whole process, and not for each model.
    "mesa.SimulationEvent": View("fn unique_id", _event),
    "mesa.Event": View("_owner fn unique_id", _event),
}
CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    "mesa.AbstractAgentSet": list,
    "mesa.AgentSet": list,
    "mesa.Cell": attrgetter("coordinate"),
    "mesa.CellCollection": lambda cells: [cell.coordinate for cell in cells],
}
