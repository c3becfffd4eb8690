"""Paths into a value, as people read them: `ghosts[2].pos`."""

import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tickreel.sim.values.text import quote, show

MOST_STEPS_SHOWN = 8


class Notation(NamedTuple):
    """Which keys of a path follow a dot, and how the other steps are written within brackets."""

    is_plain: Callable[[str], object]
    bracketed: Callable[[Any], str]


# The path in a fault is part of a state, so recorded reels depend on both notations.
PYTHON = Notation(str.isidentifier, show)
# It uses neither `repr` nor `isidentifier`, which follow the interpreter's Unicode tables.
JSON = Notation(
    re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,199}").fullmatch,
    lambda step: quote(step) if isinstance(step, str) else f"{step}",
)


def format_path(steps: Iterable[object], root: str = "", notation: Notation = PYTHON) -> str:
    path = root
    for step in steps:
        if isinstance(step, str) and notation.is_plain(step):
            path += f".{step}" if path else step
        else:
            path += f"[{notation.bracketed(step)}]"
    return path


def json_path(root: str, *steps: str | int) -> str:
    """A path within a file that somebody wrote, as in `objects.brass-lamp["a b"][0]`."""
    return format_path(steps, root, JSON)


def with_article(name: str) -> str:
    return f"{'an' if name[0] in 'aeiouAEIOU' else 'a'} {name}"


def refusal_of(value: object, root: str, *, in_key: bool) -> str:
    """The words after the path of a value that a reel cannot hold."""
    named = with_article(type(value).__name__)
    if in_key:
        return f"has a key or member that is or holds {named}; use a tuple, string or number"
    if root == "state":
        return f"is {named}; leave it out of snapshot(), or return its contents as a tuple or dict"
    return f"is {named}; use a tuple or dict instead"
