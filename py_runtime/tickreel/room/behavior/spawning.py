"""What a hook may say about bodies. The room knows what a body is, and carries it out."""

from collections.abc import Sequence
from typing import Annotated, Protocol

from msgspec import Meta, Struct

from tickreel.sim.tick import Tick

_Name = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,32}\Z")]


class SpawnBody(Struct, forbid_unknown_fields=True):
    """An order to add a body. The behavior chooses `name`, and removes the body by it."""

    blueprint: str
    name: _Name
    at: tuple[int, int]
    place: str | None = None


class RemoveBody(Struct, forbid_unknown_fields=True):
    name: _Name


BodyOrder = SpawnBody | RemoveBody
BODY_ORDERS: dict[str, type[BodyOrder]] = {"SpawnBody": SpawnBody, "RemoveBody": RemoveBody}


class Spawner(Protocol):
    """What carries out the orders of hooks about bodies."""

    def check(self, owner: str, orders: Sequence[BodyOrder]) -> None:
        """Raises Fault if the last cannot follow the others."""

    def carry_out(self, tick: Tick, owner: str, orders: Sequence[BodyOrder]) -> None: ...

    def clear(self, owner: str) -> None:
        """Removes the bodies of a behavior that is gone."""
