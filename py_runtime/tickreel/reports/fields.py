"""Differences between two runs, as the fields of a report."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from tickreel.errors import TickreelError
from tickreel.reports.diff import Difference, differences
from tickreel.reports.report import Divergence, Field
from tickreel.sim.changes import Steps, value_at
from tickreel.sim.jobs import Request
from tickreel.sim.values import decode, encode
from tickreel.sim.values.labels import decode_for_reading
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.removed import REMOVED

MAX_FIELDS = 200


def state_fields(
    recorded: bytes, replayed: bytes, tick: int, within: Iterable[Steps] = ((),)
) -> list[Field]:
    """Up to one more than MAX_FIELDS. Those of value come first, as many of order may hide them."""
    try:
        before, after = decode_for_reading(recorded), decode_for_reading(replayed)
    except TickreelError:
        return []  # a state past the limits still has a hash, but no fields to show
    values: dict[bytes, Field] = {}
    orders: dict[bytes, Field] = {}
    for difference in _differences_within(before, after, within):
        alike = orders if difference.only_order else values
        if len(alike) <= MAX_FIELDS:
            path = format_path(difference.steps) or "state"
            field = Field(path, tick, *difference[1:])
            alike[encode(difference.steps)] = field  # paths within one another give it twice
        if len(values) > MAX_FIELDS:
            break
    return [*values.values(), *orders.values()][: MAX_FIELDS + 1]


def request_fields(
    recorded: Sequence[Request], replayed: Sequence[Request], tick: int
) -> Iterator[Field]:
    for old, new in zip_longest(recorded, replayed):
        if not (old and new and old.identity() == new.identity()):
            yield Field(f"request {(old or new).id}", tick, _shown(old), _shown(new))


def divergence_of(tick: int, fields: list[Field], traceback: str | None = None) -> Divergence:
    return Divergence(tick, fields[:MAX_FIELDS], len(fields) > MAX_FIELDS, traceback)


def _differences_within(before: Any, after: Any, paths: Iterable[Steps]) -> Iterator[Difference]:
    for path in paths:
        yield from differences(value_at(before, path), value_at(after, path), path)


def _shown(request: Request | None) -> Any:
    if request is None:
        return REMOVED
    return {"job": request.job, "revision": request.revision, "payload": decode(request.payload)}


def call_fields(
    recorded: tuple[str, bytes] | None, replayed: tuple[str, bytes] | None, tick: int
) -> list[Field]:
    """Each side is a call's name and its encoded request."""
    if recorded is None or replayed is None or recorded[0] != replayed[0]:
        sides = [
            REMOVED if each is None else {each[0]: decode(each[1])} for each in (recorded, replayed)
        ]
        return [Field("call", tick, sides[0], sides[1])] if recorded or replayed else []
    found = differences(decode(recorded[1]), decode(replayed[1]))
    return [
        Field(format_path(each.steps, "request"), tick, *each[1:])
        for each in islice(found, MAX_FIELDS + 1)
    ]
