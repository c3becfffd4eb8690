"""The inputs of a room: all that a traveler can ask for."""

from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from tickreel.room.state import TravelerRecord
from tickreel.room.world.checks import ID_PATTERN
from tickreel.sim.authored import convert

Id = Annotated[str, Meta(pattern=ID_PATTERN)]
Target = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_.:-]{1,104}\Z")]  # or a spawned body
# Spelt out, because what Python calls printable changes with its version.
LONGEST_NAME = 40
_NAME = rf"\A[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{{0,{LONGEST_NAME}}}\Z"
TravelerName = Annotated[str, Meta(pattern=_NAME)]
Seq = Annotated[int, Meta(ge=1, le=2**53)]
Share = Annotated[float, Meta(ge=-1, le=1)]


class _Intent(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    traveler: Id


class Join(_Intent, frozen=True, tag="join"):
    """One who was archived comes with their `record`."""

    name: TravelerName | None = None
    record: TravelerRecord | UnsetType = UNSET


class Leave(_Intent, frozen=True, tag="leave"):
    pass


class Archive(_Intent, frozen=True, tag="archive"):
    """A host's word that it keeps this absent traveler's record, so the state need not."""


class Move(_Intent, frozen=True, tag="move"):
    """A direction in which they keep walking until another one comes. Zero stops them."""

    dx: Share
    dy: Share


class _Action(_Intent, frozen=True):
    """A numbered intent. It has no effect unless `seq` is above that of the traveler's last."""

    seq: Seq


class Interact(_Action, frozen=True, tag="interact"):
    target: Target


class Equip(_Action, frozen=True, tag="equip"):
    item: Id


class Stow(_Action, frozen=True, tag="stow"):
    pass


class Deposit(_Action, frozen=True, tag="deposit"):
    chest: Id
    item: Id


class Withdraw(_Action, frozen=True, tag="withdraw"):
    chest: Id
    item: Id


class Return(_Action, frozen=True, tag="return"):
    pass


class UseAbility(_Action, frozen=True, tag="ability"):
    pass


class Jump(_Action, frozen=True, tag="jump"):
    pass


class Sit(_Action, frozen=True, tag="sit"):
    """A request to sit down, or to stand up again."""


Action = Interact | Equip | Stow | Deposit | Withdraw | Return | UseAbility | Jump | Sit
Intent = Join | Leave | Archive | Move | Action


class _OneIntent(Struct, array_like=True):
    """msgspec analyses a bare union anew on each call, and a struct's fields only once."""

    intent: Intent


def read_intent(given: object) -> Intent:
    """Raises Invalid."""
    try:
        return msgspec.convert([given], _OneIntent).intent
    except (msgspec.ValidationError, ValueError):
        union: Any = Intent
    explained: Intent = convert(given, union)
    return explained


class Receipt(NamedTuple):
    """What became of one input. `text` says what happened, or why nothing did."""

    accepted: bool
    text: str
