"""The panels that a program's `inspect(actor)` may return."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

__all__ = ["Chart", "Graph", "List", "Table"]


@dataclass(frozen=True)
class Table:
    """A panel with a table. A dict gives one row for each key."""

    title: str
    rows: Iterable[Sequence[object]] | Mapping[object, object]
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class List:
    """A panel with a list of items."""

    title: str
    items: Iterable[object]


@dataclass(frozen=True)
class Chart:
    """One line for each named series, over `x` or else over 0, 1, 2. None leaves a gap."""

    title: str
    series: Mapping[str, Sequence[float | None]]
    x: Sequence[float] | None = None


@dataclass(frozen=True)
class Graph:
    """A panel with a directed graph.

    Arrows `(from, to)` or `(from, to, label)`. `active` nodes stand out.
    """

    title: str
    edges: Iterable[Sequence[object]]
    nodes: Iterable[object] = ()
    active: Iterable[object] = ()
