"""A job's request or result as passages, so that prompts and answers read as text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from msgspec import Struct

from tickreel.sim.values.paths import format_path
from tickreel.sim.values.text import show, storable

MAX_PASSAGES = 200
_PROSE_LENGTH = 40


class Passage(Struct):
    """One labelled part of a request or result.

    `prose` is a string as it reads, and anything else is a value as Python writes it.
    """

    label: str
    text: str
    prose: bool


def passages_of(value: object, limit: int) -> list[Passage]:
    """At most `limit` characters in each passage."""
    found = list(islice(_passages(value, (), limit), MAX_PASSAGES + 1))
    if len(found) > MAX_PASSAGES:
        found[-1] = Passage("", "…", prose=False)
    return found


def _passages(value: Any, steps: tuple[object, ...], limit: int) -> Iterator[Passage]:
    if isinstance(value, str) and value:
        yield Passage(format_path(steps), storable(value, limit), prose=True)
    elif _holds_prose(value):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _passages(item, (*steps, step), limit)
    else:
        yield Passage(format_path(steps), show(value, limit), prose=False)


def _holds_prose(value: object) -> bool:
    if isinstance(value, str):
        return len(value) > _PROSE_LENGTH or "\n" in value
    if isinstance(value, dict):
        return any(map(_holds_prose, value.values()))
    return isinstance(value, list | tuple) and any(map(_holds_prose, value))
