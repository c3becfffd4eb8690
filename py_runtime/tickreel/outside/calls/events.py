"""What a reel stores of calls, in the order in which it happened. `tick` is the running one."""

from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

Outcome = Literal["part", "ok", "failed", "closed"]
_Count = Annotated[int, Meta(ge=0, le=2**53)]
# Bytes, or a stretch of an earlier request: how many requests back, its start and its length.
Piece = bytes | tuple[_Count, _Count, _Count]


class Asked(Struct, frozen=True, array_like=True, tag=0):
    """A call was made. Replay knows it by `key`, and tells equal ones apart by their `caller`."""

    tick: _Count
    id: _Count
    name: str
    key: bytes
    caller: _Count
    request: list[Piece]
    actor: str | None = None


class Answered(Struct, frozen=True, array_like=True, tag=1):
    """The program got an answer, or a `part` of a stream, `seconds` after it had asked.

    `closed` only says that the program left a stream of which it had read all that matters.
    `at_start` is for one that a thread, or a loop that is never idle, got as the tick began.
    """

    tick: _Count
    id: _Count
    outcome: Outcome
    value: bytes
    seconds: Annotated[float, Meta(ge=0, le=1e12)]
    at_start: bool = False
    reused: bool = False


class Woke(Struct, frozen=True, array_like=True, tag=2):
    """A wait has ended: a timer, a sleep, work on a thread, or a thread's wait for another.

    With a `reading`, a thread has only read a clock, which showed that.
    """

    tick: _Count
    wait: _Count
    at_start: bool = False
    timed_out: bool = False
    reading: int | None = None


class Settings(Struct, frozen=True, array_like=True, tag=3):
    """Environment variables that a client needs: a base address, or None for a credential."""

    tick: _Count
    variables: dict[str, str | None]


class Arrived(Struct, frozen=True, array_like=True, tag=4):
    """A good answer that has to wait for its turn. Only a rerun needs it, if that never came."""

    tick: _Count
    id: _Count
    value: bytes


Event = Asked | Answered | Woke | Settings | Arrived


class Reply(NamedTuple):
    """What a call gives. `live` is not stored: it is there only if the call was really made."""

    outcome: Outcome
    value: bytes
    live: Any = None
