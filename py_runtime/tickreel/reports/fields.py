"""Differences between two runs, as the fields of a report."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import Any

from tickreel.calls.records import HTTP
from tickreel.errors import TickreelError
from tickreel.reports.chats.answers import Returned
from tickreel.reports.chats.changes import (
    answer_changes,
    combined_diff,
    request_as_text,
    request_changes,
)
from tickreel.reports.diff import Difference, differences
from tickreel.reports.report import Divergence, Field
from tickreel.reports.text_diff import diff_of
from tickreel.sim.changes import Steps, value_at
from tickreel.sim.jobs import Answer, Request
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
            path, diff = f"request {(old or new).id}", _request_diff(old, new)
            yield Field(path, tick, _shown(old), _shown(new), diff=diff)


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
    recorded: tuple[str, bytes] | None,
    replayed: tuple[str, bytes] | None,
    tick: int,
    subject: str = "call",
    *,
    with_ids: bool = True,
) -> list[Field]:
    """Each side is a call's name and its encoded request."""
    if recorded and replayed and recorded[0] == replayed[0]:
        is_http = recorded[0] == HTTP
        requests = recorded[1], replayed[1]
        return request_changes(*requests, subject, tick, is_http=is_http, with_ids=with_ids)
    if not (recorded or replayed):
        return []
    texts = [x and request_as_text(x[0], x[1], is_http=x[0] == HTTP) for x in (recorded, replayed)]
    sides = [REMOVED if x is None else {x[0]: decode(x[1])} for x in (recorded, replayed)]
    return [Field(subject, tick, sides[0], sides[1], diff=diff_of(*texts))]


def result_diff(one: Answer | None, other: Answer | None) -> list[str] | None:
    if one is None or other is None or one.job != other.job or one.value == other.value:
        return None
    if one.outcome == other.outcome == "ok":
        values = Returned(decode(one.value)), Returned(decode(other.value))
        return combined_diff(answer_changes(*values, "", 0)) if _has_words(*values) else None
    return None


def _has_words(*answers: Returned) -> bool:
    """A single word reads better as a value."""
    return any(type(each.value) is not str or " " in each.value for each in answers)


def _request_diff(old: Request | None, new: Request | None) -> list[str] | None:
    if old is None or new is None or (old.job, old.revision) != (new.job, new.revision):
        return None
    found = request_changes(old.payload, new.payload, "", 0, is_http=False)
    # Outside a chat, a text of one line reads as well in a value.
    is_plain = any(x.path.startswith(": request") and len(x.diff or ()) <= 2 for x in found)
    return None if is_plain else combined_diff(found)
