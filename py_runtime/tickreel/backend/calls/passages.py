"""A value that is no chat as labelled parts, so that its prompts and answers read as text."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tickreel.reports.chats.messages import Part
from tickreel.reports.chats.shapes import LONGEST_TEXT
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.text import show

MAX_PASSAGES = 200
_PROSE_LENGTH = 40
_LONGEST_VALUE = 100_000


def passages_of(value: object) -> list[Part]:
    """Those after the first MAX_PASSAGES run together into one."""
    passages = _passages(value, ())
    found = list(islice(passages, MAX_PASSAGES))
    if rest := "\n".join(f"{each.label}: {each.text}" for each in passages):
        found.append(Part("text", rest))
    return found


def _passages(value: Any, steps: tuple[object, ...]) -> Iterator[Part]:
    if isinstance(value, str) and value:
        yield Part("text", value[: LONGEST_TEXT + 1], format_path(steps))
    elif _holds_prose(value):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _passages(item, (*steps, step))
    else:
        yield Part("value", show(value, _LONGEST_VALUE), format_path(steps))


def _holds_prose(value: object) -> bool:
    if isinstance(value, str):
        return len(value) > _PROSE_LENGTH or "\n" in value
    if isinstance(value, dict):
        return any(map(_holds_prose, value.values()))
    return isinstance(value, list | tuple) and any(map(_holds_prose, value))
