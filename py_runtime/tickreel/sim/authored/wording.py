"""Words for messages about authored JSON.

A fault's text can become part of a state, so nothing here uses `repr` or `isidentifier`, whose
answers depend on the interpreter's Unicode tables.
"""

import difflib
from collections.abc import Iterable

from tickreel.sim.values.text import LONGEST_QUOTE, quote

_MOST_CHOICES = 20
_KINDS: dict[type, str] = {
    type(None): "null",
    bool: "a boolean",
    int: "a number",
    float: "a number",
    str: "a string",
    list: "an array",
    dict: "an object",
}


def kind_of(value: object) -> str:
    """What JSON calls `value`, with its article."""
    return _KINDS.get(type(value)) or f"a Python {type(value).__name__}"


def suggest(name: str, choices: Iterable[str], otherwise: str = "remove it") -> str:
    """What to write in place of an unknown `name`. `otherwise` is said if there is no choice."""
    names = sorted(choices)
    by_lowercase = {choice.lower(): choice for choice in names}
    close = difflib.get_close_matches(name[:LONGEST_QUOTE].lower(), by_lowercase, n=1)
    if close:
        return f"did you mean {quote(by_lowercase[close[0]])}?"
    if not names:
        return otherwise
    listed = ", ".join(quote(choice) for choice in names[:_MOST_CHOICES])
    if len(names) > _MOST_CHOICES:
        listed += ", ..."
    return f"use {listed}" if len(names) == 1 else f"use one of {listed}"


def is_text(text: str) -> bool:
    """Whether UTF-8 can hold `text`, which it cannot if half of a surrogate pair is in it."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True
