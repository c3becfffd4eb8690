"""Reads what a watch names where a paused app stands, so that nothing else is walked or sent."""

import functools
from collections.abc import Callable
from typing import Any

from tickreel.backend.expressions import Expression, compile_expression
from tickreel.backend.lazy_copies import LazyDict
from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.programs.apps.texts import without_secrets
from tickreel.programs.apps.variables import VariableReader, reader_for
from tickreel.sim.changes import Steps, child
from tickreel.sim.credentials import blank
from tickreel.sim.values import decode, load
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.tagging import ATOMS

_PYGAME_VALUES = "Rect", "FRect", "Vector2", "Vector3"


def evaluate(app: ReplayedApp, text: str, tick: int) -> Any:
    """The expression sees copies, so it cannot change the run."""
    reader = reader_for(app)
    return _compiled(text)(_Variables(reader, reader.top_level()), tick)


def field_at(app: ReplayedApp, steps: Steps) -> Any:
    """A copy of the value at this path, or REMOVED."""
    reader = reader_for(app)
    return _copy(reader, _follow(reader, steps)[-1])


def encoded_field_at(app: ReplayedApp, steps: Steps) -> bytes | None:
    reader = reader_for(app)
    *holders, value = _follow(reader, steps)
    # What refers back to its owner, as in `player.game`, does not change with all of the game.
    return None if value is REMOVED else reader.encode({"": value}, without=holders)


def _follow(reader: VariableReader, steps: Steps) -> list[Any]:
    """The values along the path."""
    values: list[Any] = [reader.top_level()]
    for step in steps:
        if (value := reader.opened(values[-1])) is REMOVED:
            break
        if type(value) not in (dict, list, tuple):
            value = decode(reader.encode({"": value}))[""]
        values.append(child(value, step))
    return values


@functools.cache
def _compiled(text: str) -> Expression:
    return compile_expression(text, fields_are_names=True)


def _copy(reader: VariableReader, value: Any) -> Any:
    kind = type(value)
    if kind is str:
        return blank(reader.texts.tidy(value))
    if kind in ATOMS or value is REMOVED:
        return value
    if kind.__name__ in _PYGAME_VALUES and kind.__module__.startswith("pygame"):
        return kind(value)  # so that `rect.centerx` works too
    inner = reader.opened(value)
    if type(inner) in (list, tuple):
        return type(inner)([_copy(reader, item) for item in inner])
    if type(inner) is dict and ATOMS.issuperset(map(type, inner)):
        return _Variables(reader, without_secrets(dict(inner)))
    return load(reader.encode({"": value}))[""]


class _Variables(LazyDict):
    """Variables or attributes, copied as they are read."""

    def __init__(self, reader: VariableReader, names: dict[Any, Any]) -> None:
        super().__init__(names)
        self.copy_of: Callable[[Any], Any] = functools.partial(_copy, reader)
