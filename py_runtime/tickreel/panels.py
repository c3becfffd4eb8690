"""The panels that a program's `inspect(actor)` may return."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

__all__ = ["Chart", "Graph", "List", "Table"]


@dataclass(frozen=True)
class Table:
    """Rows of cells. A dict gives one row for each key."""

    title: str
    rows: Iterable[Sequence[object]] | Mapping[object, object]
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class List:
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
    """Arrows `(from, to)` or `(from, to, label)`. `active` nodes stand out."""

    title: str
    edges: Iterable[Sequence[object]]
    nodes: Iterable[object] = ()
    active: Iterable[object] = ()
