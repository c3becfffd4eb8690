"""Calls to pygame whose result depends on the machine, and is therefore recorded."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar

import pygame

from tickreel.outside.pygame.patches import replaces
from tickreel.outside.readings import BEFORE_CAPTURE
from tickreel.outside.rebinding import Function
from tickreel.outside.surroundings import Surroundings

_Value = TypeVar("_Value")


def answer(app: Surroundings, source: str, call: Callable[[], Any]) -> Any:
    """The call's result as plain data, or its `pygame.error`.

    A replay makes the call only if the reel has no answer, as when the code has changed.
    """

    def look() -> list[Any] | str:
        try:
            return [plain(call())]
        except pygame.error as error:
            return str(error)

    found = app.readings.state(source, look, None)
    if found is None:
        earlier: dict[str, Any] = app.readings.state(BEFORE_CAPTURE, dict, {})
        found = earlier.get(source) or look()
    if isinstance(found, str):
        raise pygame.error(found)
    return found[0]


def records(*paths: str, convert: Callable[[Any], Any] = lambda value: value) -> None:
    """Has `answer` make these calls. `convert` gives the result its type again."""

    def recorded(source: str) -> Function:
        return lambda app, real, *arguments, **named: convert(
            answer(app, source, lambda: real(*arguments, **named))
        )

    for path in paths:
        replaces(path)(recorded(path))


def tolerates(*paths: str) -> None:
    """For calls that only change what a person sees, and that the dummy driver may refuse."""

    def tolerant(source: str) -> Function:
        def call(app: Surroundings, real: Function, *arguments: Any, **named: Any) -> Any:
            if app.mode == "play":
                return answer(app, source, lambda: real(*arguments, **named))
            done = None
            with contextlib.suppress(RuntimeError):  # `_sdl2` has an error of its own
                done = real(*arguments, **named)
            return answer(app, source, lambda: done)

        return call

    for path in paths:
        replaces(path)(tolerant(path))


def corrected(app: Surroundings, source: str, expected: _Value, look: Callable[[], Any]) -> _Value:
    """What the inputs lead one to expect, unless the real device said otherwise."""

    def deviation() -> Any:
        if app.mode == "bot":
            return None
        return None if (actual := plain(look())) == plain(expected) else actual

    found = app.readings.state(source, deviation, None)
    return expected if found is None else as_tuples(found)


def plain(value: Any) -> Any:
    return [plain(each) for each in value] if isinstance(value, tuple | list) else value


def as_tuples(value: Any) -> Any:
    return tuple(as_tuples(each) for each in value) if type(value) is list else value


def list_of_tuples(value: Any) -> Any:
    return list(as_tuples(value)) if type(value) is list else value
