"""One courier on their round."""

from dataclasses import dataclass, field
from typing import Any, Literal

from tickreel.samples.courier.town import ADDRESSES, DEPOT_GATE, Cell

Doing = Literal["waiting", "loading", "asking", "delivering", "handing over", "returning"]


@dataclass
class Rider:
    name: str
    desk: Cell
    x: float
    y: float
    place: Literal["depot", "town"] = "depot"
    facing: float = 0.0
    doing: Doing = "waiting"
    parcel: dict[str, Any] | None = None
    path: list[Cell] = field(default_factory=list)
    request: int | None = None
    pause: int = 0
    earned: int = 0
    trips: list[int] = field(default_factory=list)

    @property
    def cell(self) -> Cell:
        return round(self.x), round(self.y)

    @property
    def goal(self) -> Cell:
        return DEPOT_GATE if self.parcel is None else ADDRESSES[self.parcel["to"]]
