"""Looks into data of any shape. What is missing or of another type reads as empty."""

import json
from typing import Any

from tickreel.sim.values.nodes import unwrap
from tickreel.sim.values.text import show

LONGEST_TEXT = 4_000_000
_DEEPEST_JSON = 90


def at(value: Any, *steps: str | int) -> Any:
    for step in steps:
        if isinstance(step, str):
            value = fields(value).get(step)
        else:
            value = next(iter(items(value)[step:]), None)
    return unwrap(value)


def fields(value: Any) -> dict[Any, Any]:
    value = unwrap(value)
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any] | tuple[Any, ...]:
    value = unwrap(value)
    return value if isinstance(value, list | tuple) else ()


def text(*candidates: Any) -> str:
    """The first that is a string with something in it."""
    return next((each for each in map(unwrap, candidates) if isinstance(each, str) and each), "")


def written(value: Any) -> str:
    """As JSON if it is that, or else as Python writes it."""
    try:
        return json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError):
        return show(value, LONGEST_TEXT)


def parsed(source: str | bytes) -> Any:
    """None unless it is JSON that nests less deep than a reel's own values may."""
    try:
        value = json.loads(source)
    except (ValueError, RecursionError):
        return None
    level = [value]
    for _ in range(_DEEPEST_JSON):
        inner = (each.values() if type(each) is dict else each for each in level if _nests(each))
        if not (level := [each for values in inner for each in values if _nests(each)]):
            return value
    return None


def _nests(value: Any) -> bool:
    return type(value) is dict or type(value) is list
