"""How the classes of well-known libraries are read: their state, without indexes and caches.

A class is known by its top package and its name, so no library is imported here.
"""

from collections.abc import Callable
from typing import Any, NoReturn

from tickreel.sim.values import mesa
from tickreel.sim.values.nodes import Typed
from tickreel.sim.values.views import View, library_names, renaming


def _neighbors(found: dict[str, Any]) -> dict[Any, Any]:
    # An undirected edge has one dict under both its nodes, which is no sharing worth noting.
    return {
        node: {other: {**edge} for other, edge in others.items()}
        for node, others in found["_adj"].items()
    }


def _column(series: Any) -> Any:
    cells = series.to_numpy()
    return cells.tolist() if cells.dtype.kind == "O" else cells


def _table(frame: Any) -> Typed:
    columns = {name: _column(series) for name, series in frame.items()}
    if len(columns) < len(frame.columns):
        raise TypeError("two columns have one name")
    return Typed("DataFrame", columns, _column(frame.index))


def _refuse(value: object) -> NoReturn:
    raise TypeError(type(value))


# Their objects show, log or connect. They hold times and addresses, and nothing of a simulation.
_NO_STATE = frozenset(
    [
        *["IPython", "bokeh", "ipywidgets", "matplotlib", "mpl_toolkits", "plotly", "pyglet"],
        *["loguru", "rich", "structlog", "tensorboardX", "tqdm", "wandb"],
        *["aiohttp", "httpcore", "requests", "sqlalchemy", "urllib3"],
    ]
)
_VIEWS: dict[str, View] = {
    **mesa.VIEWS,
    "networkx.Graph": View(
        "_adj _node _pred _succ adj degree edges in_degree in_edges nodes out_degree out_edges "
        "pred succ",
        lambda graph, found: {"node_data": found["_node"], "neighbors": _neighbors(found)},
    ),
    "pygame.AbstractGroup": View(
        "_bgd _clip _spritelayers _spritelist _time_threshold _use_update lostsprites spritedict "
        "_GroupSingle__sprite",
        lambda group, _: {"sprites": group.sprites()},
    ),
    "pygame.Sprite": renaming("_Sprite__g", _Sprite__image="image", _Sprite__rect="rect"),
}
_CONVERSIONS: dict[str, Callable[[Any], Any]] = {
    **mesa.CONVERSIONS,
    **dict.fromkeys(["httpx.BaseClient", "httpx2.BaseClient"], _refuse),
    "numpy.dtype": lambda dtype: Typed("dtype", "integer" if dtype.kind in "iu" else str(dtype)),
    "re.Pattern": lambda pattern: Typed("Pattern", pattern.pattern, int(pattern.flags)),
    "pandas.DataFrame": _table,
    "pandas.Series": lambda series: Typed("Series", _column(series), _column(series.index)),
    "pandas.Timestamp": lambda moment: Typed("Timestamp", moment.isoformat()),
}


def views_of(kind: type) -> list[View]:
    return [_VIEWS[name] for name in library_names(kind) if name in _VIEWS]


def conversion_of(kind: type) -> Callable[[Any], Any] | None:
    """What gives the value that stands for an instance, if its attributes do not."""
    if str(kind.__module__).partition(".")[0] in _NO_STATE:
        return _refuse
    return next(filter(None, map(_CONVERSIONS.get, library_names(kind))), None)
