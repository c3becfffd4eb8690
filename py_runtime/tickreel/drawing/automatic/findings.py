"""What a state has that can be drawn."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

Point = tuple[float, float]
Box = tuple[float, float, float, float]


class Spot(NamedTuple):
    """Where something stands. It has a `size` if it is a rectangle, or shares a cell."""

    x: float
    y: float
    size: tuple[float, float] | None = None
    is_rectangle: bool = False


class Located(NamedTuple):
    """Something that has a position.

    `sort` is its class, or else the name of what holds it. `key` is its key in a dict, if any.
    A patch is a Mesa agent that is fixed to a cell of a grid. `note` is for the legend.
    """

    path: str
    sort: str
    key: object
    attributes: dict[Any, Any]
    spot: Spot
    is_patch: bool = False
    note: str = ""


class Field(NamedTuple):
    """A 2-D array or list of rows, with the attributes of what holds it.

    `x_first` says whether its first index is x, if that is known.
    """

    path: str
    name: str
    cells: Any
    beside: dict[Any, Any]
    x_first: bool | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.cells), len(self.cells[0])


@dataclass
class Findings:
    """All that was found. `bounds` and `links` are those of a Mesa space."""

    located: list[Located] = field(default_factory=list)
    fields: list[Field] = field(default_factory=list)
    bounds: Box | None = None
    links: list[tuple[Point, Point]] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not (self.located or self.fields or self.bounds)
