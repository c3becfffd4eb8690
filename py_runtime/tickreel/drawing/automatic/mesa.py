"""Reads a Mesa model's agents, spaces and collected series, without importing Mesa."""

import math
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any

from tickreel.drawing.automatic.findings import Field, Findings, Located, Point, Spot
from tickreel.drawing.automatic.reading import PositionReader, attributes_of, number_of, point_of
from tickreel.sim.values.views import library_names

_MOST_LINKS = 5000
_SPACES = {"DiscreteSpace", "_Grid", "ContinuousSpace", "NetworkGrid"}
# From a cell's coordinate or a node to its point.
_Placing = Callable[[Any], Point | None]


def is_from_mesa(value: object) -> bool:
    return "mesa" in sys.modules and bool(_mesa_bases(type(value)))  # type: ignore[arg-type]


def is_a(value: object, name: str) -> bool:
    return name in _mesa_bases(type(value))  # type: ignore[arg-type]


@lru_cache(maxsize=1024)
def _mesa_bases(kind: type) -> frozenset[str]:
    names = (name.partition(".") for name in library_names(kind))
    return frozenset(name for package, _, name in names if package == "mesa")


def collected_series(sim: object) -> dict[str, float]:
    """The latest number of each model-level series, if `sim` is a model or holds one."""
    if "mesa" not in sys.modules:
        return {}
    held = [sim, *getattr(sim, "__dict__", {}).values()]
    series = {}
    for model in (each for each in held if is_a(each, "Model")):
        for collector in (each for each in vars(model).values() if is_a(each, "DataCollector")):
            for name, values in collector.model_vars.items():
                last = values[-1] if values else None
                if (number := int(last) if type(last) is bool else number_of(last)) is not None:
                    series[str(name)] = float(number)
    return series


def add_model(model: Any, positions: PositionReader, found: Findings) -> None:
    """Its agents stand in its first space, by the alphabet."""
    spaces = (value for _, value in sorted(vars(model).items()) if is_from_mesa(value))
    space = next((each for each in spaces if any(is_a(each, name) for name in _SPACES)), None)
    place = point_of if space is None else _add_space(space, found)
    is_grid = is_a(space, "Grid") or is_a(space, "_Grid")
    in_cells: dict[Point, list[int]] = defaultdict(list)
    for agent in model.agents:
        attributes = attributes_of(agent) or {}
        cell: Any = attributes.get("cell")
        address = cell.coordinate if is_a(cell, "Cell") else attributes.get("pos")
        point = None if address is None else place(address)
        spot = positions.spot(agent, attributes) if point is None else Spot(*point)
        if spot is None:
            continue
        is_patch = is_grid and is_a(agent, "FixedAgent")
        if point is not None and not is_patch and not is_a(space, "ContinuousSpace"):
            in_cells[point].append(len(found.located))
        sort = type(agent).__name__
        found.located.append(Located(sort, sort, None, attributes, spot, is_patch))
    if is_grid or is_a(space, "Network") or is_a(space, "NetworkGrid"):
        for sharing in in_cells.values():
            if len(sharing) > 1 or not is_grid:
                _spread(found.located, sharing)


def _spread(located: list[Located], sharing: list[int]) -> None:
    """Agents in one cell stand side by side, so that each can be seen and selected."""
    across = math.ceil(math.sqrt(len(sharing)))
    down = math.ceil(len(sharing) / across)
    size = 0.8 / across
    for rank, index in enumerate(sharing):
        row, column = divmod(rank, across)
        x, y, *_ = located[index].spot
        x, y = x + (column - (across - 1) / 2) * size, y + (row - (down - 1) / 2) * size
        located[index] = located[index]._replace(spot=Spot(x, y, (size, size)))


def _add_space(space: Any, found: Findings) -> _Placing:
    if is_a(space, "Network") or is_a(space, "NetworkGrid"):
        return _add_network(space.G, found)
    if is_a(space, "Grid") or is_a(space, "_Grid"):
        return _add_grid(space, found)
    if is_a(space, "ContinuousSpace"):
        if not hasattr(space, "dimensions"):
            found.bounds = space.x_min, space.y_min, space.x_max, space.y_max
        elif len(space.dimensions) > 1:
            (left, right), (top, bottom) = space.dimensions[:2].tolist()
            found.bounds = left, top, right, bottom
    return point_of


def _add_grid(grid: Any, found: Findings) -> _Placing:
    is_legacy = is_a(grid, "_Grid")
    width, height, *_ = (grid.width, grid.height) if is_legacy else (*grid.dimensions, 1)
    layers = vars(grid).get("properties" if is_legacy else "_mesa_property_layers", {})
    for name, layer in layers.items():
        cells = layer.data
        # Mesa keeps the layer "empty" for itself.
        if name != "empty" and cells.ndim == 2 and cells.dtype.kind in "biuf":
            found.fields.append(Field(name, name, cells, {}, x_first=True))
    # Every other row of hexagons is shifted, or every other column in the legacy grids.
    across, down = 0.25 * is_a(grid, "HexGrid"), 0.25 * is_a(grid, "_HexGrid")
    found.bounds = -0.5 - across, -0.5 - down, width - 0.5 + across, height - 0.5 + down

    def place(coordinate: Any) -> Point | None:
        if (point := point_of((*coordinate, 0)[:2])) is None or not (across or down):
            return point
        x, y = point
        return x + (-across if y % 2 else across), y + (-down if x % 2 else down)

    return place


def _add_network(graph: Any, found: Findings) -> _Placing:
    # The public views of a graph are cached properties, which would be written to it.
    nodes, neighbours = graph._node, graph._adj
    given = {node: point_of(data.get("pos")) for node, data in nodes.items()}
    points = dict(_scaled(given) if nodes and all(given.values()) else _in_a_ring([*nodes]))
    reach = _radius(len(nodes)) + 1
    found.bounds = -reach, -reach, reach, reach
    links = {
        (min(ends), max(ends)): None
        for node, others in neighbours.items()
        for ends in ((points[node], points[other]) for other in others)
    }
    found.links = [*links][:_MOST_LINKS]
    return points.get


def _radius(count: int) -> float:
    """That of a ring with room for each node."""
    return max(3, count / 5)


def _in_a_ring(nodes: list[Any]) -> Iterator[tuple[Any, Point]]:
    radius = _radius(len(nodes))
    for index, node in enumerate(nodes):
        angle = math.tau * index / len(nodes)
        yield node, (radius * math.sin(angle), -radius * math.cos(angle))


def _scaled(given: dict[Any, Any]) -> Iterator[tuple[Any, Point]]:
    """The nodes' own layout, over the square that their ring would take."""
    xs, ys = zip(*given.values(), strict=True)
    middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2
    scale = 2 * _radius(len(given)) / (max(max(xs) - min(xs), max(ys) - min(ys)) or 1)
    for node, (x, y) in given.items():
        yield node, ((x - middle[0]) * scale, (y - middle[1]) * scale)
