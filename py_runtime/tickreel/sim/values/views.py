"""The form in which `libraries.py` says how to read a library's class."""

from collections.abc import Callable
from typing import Any

# From an instance and its attributes, the attributes to add or replace.
Shown = Callable[[Any, dict[str, Any]], dict[str, Any]]


class View:
    """The attributes of a class that are no state, as words, and what is shown in their place."""

    def __init__(self, hidden: str, shown: Shown = lambda *_: {}) -> None:
        self.hidden, self.shown = hidden.split(), shown


class Unread:
    """State that a view leaves out, which a verdict must disclose."""

    def __init__(self, why: str) -> None:
        self.why = why


def renaming(hidden: str = "", **names: str) -> View:
    """For private attributes that users know by the names of their properties."""
    return View(
        " ".join([hidden, *names]),
        lambda _, found: {new: found[old] for old, new in names.items() if old in found},
    )


def library_names(kind: type) -> list[str]:
    """The class and its bases, each as `package.Name`. A library's examples are no part of it."""
    return [
        f"{module.partition('.')[0]}.{base.__name__}"
        for base in kind.__mro__
        if ".examples." not in (module := str(base.__module__))
    ]
