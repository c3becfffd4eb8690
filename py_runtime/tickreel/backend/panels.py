"""What a program's `inspect(actor)` returned, as text and numbers that the page can draw."""

from collections.abc import Callable, Iterable, Mapping
from itertools import islice
from typing import Any

from msgspec import Struct

from tickreel import panels
from tickreel.drawing.chart_panel import Statechart, StatechartPanel
from tickreel.errors import UsageError
from tickreel.sim.values.text import show, storable

MAX_ITEMS = 500
MAX_POINTS = 100_000
_CELL_LENGTH = 2000


class Panel(Struct, tag_field="kind"):
    """One panel that `inspect` returned, ready for the page."""

    title: str


class TablePanel(Panel, tag="table"):
    columns: list[str]
    rows: list[list[str]]


class ListPanel(Panel, tag="list"):
    items: list[str]


class ChartPanel(Panel, tag="chart"):
    x: list[float]
    series: list[tuple[str, list[float | None]]]


class GraphPanel(Panel, tag="graph"):
    nodes: list[str]
    edges: list[tuple[str, str, str]]
    active: list[str]


AnyPanel = TablePanel | ListPanel | ChartPanel | GraphPanel | StatechartPanel
# Gives the tick and the state of the last checkpoint that stores one.
LastStored = Callable[[], tuple[int, Any] | None]


def panel_views(returned: Any, last_stored: LastStored) -> list[AnyPanel]:
    if returned is None:
        return []
    is_many = isinstance(returned, Iterable) and not isinstance(returned, Mapping | str)
    return [_view(panel, last_stored) for panel in (returned if is_many else [returned])]


def _view(panel: object, last_stored: LastStored) -> AnyPanel:
    if isinstance(panel, Statechart):
        stored = last_stored()
        panel.view.persisted = None if stored is None else panel.find_persisted(*stored)
        return panel.view
    if isinstance(panel, panels.Table):
        rows = panel.rows.items() if isinstance(panel.rows, Mapping) else panel.rows
        cells = [_cells(row) for row in islice(rows, MAX_ITEMS)]
        return TablePanel(_cell(panel.title), _cells(panel.columns), cells)
    if isinstance(panel, panels.List):
        return ListPanel(_cell(panel.title), _cells(panel.items))
    if isinstance(panel, panels.Chart):
        return _chart(panel)
    if isinstance(panel, panels.Graph):
        return _graph(panel)
    raise UsageError(
        f"inspect() returned a {type(panel).__name__}; return a list of the Table, List, Chart "
        "and Graph of tickreel.panels, or a chart host's panel()."
    )


def _chart(chart: panels.Chart) -> ChartPanel:
    series: list[tuple[str, list[float | None]]] = [
        (_cell(name), [None if y is None else float(y) for y in islice(values, MAX_POINTS)])
        for name, values in chart.series.items()
    ]
    longest = max((len(values) for _, values in series), default=0)
    x = range(longest) if chart.x is None else islice(chart.x, MAX_POINTS)
    return ChartPanel(_cell(chart.title), [float(value) for value in x], series)


def _graph(graph: panels.Graph) -> GraphPanel:
    edges = []
    for edge in islice(graph.edges, MAX_ITEMS):
        start, end, *label = _cells(edge)
        edges.append((start, end, " ".join(label)))
    ends = [node for edge in edges for node in edge[:2]]
    nodes = list(dict.fromkeys([*_cells(graph.nodes), *ends]))
    active = [graph.active] if isinstance(graph.active, str) else graph.active
    return GraphPanel(_cell(graph.title), nodes, edges, _cells(active))


def _cells(values: Iterable[object]) -> list[str]:
    return [_cell(value) for value in islice(values, MAX_ITEMS)]


def _cell(value: object) -> str:
    return storable(value if isinstance(value, str) else show(value, _CELL_LENGTH), _CELL_LENGTH)
