"""What a shorter run must still do: raise in the same place, or make an expression true."""

import re
from collections import Counter
from collections.abc import Hashable

from tickreel.backend import app_fields
from tickreel.backend.expressions import compile_expression, unknown_name
from tickreel.backend.lazy_copies import as_stored
from tickreel.programs.apps.replaying import ReplayedApp
from tickreel.reel.records import Crash
from tickreel.sim.crashes import crash_type
from tickreel.sim.credentials import blank
from tickreel.sim.engine import Engine
from tickreel.sim.values.text import storable

# A frame, with the marks under its source that tell two operations on one line apart.
_FRAME = re.compile(
    r'^([ |]*)File "(.*)", line (\d+), in (.*)(?:\n\1  .*\n\1  ( *[~^]+)$)?', re.MULTILINE
)
_HEADING = "Traceback (most recent call last):"
_REPEATS_SHOWN = 3  # by Python, before it only counts them
_ERROR_LENGTH = 300

_Frame = tuple[str, ...]


def place_of(crash: Crash) -> Hashable:
    """Equal for crashes of one type, at one operation, by way of the same callers.

    The same goes for the exceptions that led to it. Messages are left out, as they quote values.
    """
    parts = [
        [found[1:] for found in _FRAME.findall(part)] for part in crash.traceback.split(_HEADING)
    ]
    if crash.type == "RecursionError":  # it strikes anywhere within the cycle
        counts = Counter(frame[:3] for part in parts for frame in part)
        return crash.type, frozenset(each for each in counts if counts[each] >= _REPEATS_SHOWN)
    # A very long traceback has lost its end, which the checksums still tell of.
    line = crash.checksums.get("function"), crash.checksums.get("line")
    return crash.type, line, *map(_without_cycles, parts)


def _without_cycles(frames: list[_Frame]) -> tuple[_Frame, ...]:
    """How often a recursion went round is no part of the place."""
    path: list[_Frame] = []
    for frame in frames:
        if frame in path:
            del path[path.index(frame) :]
        path.append(frame)
    return tuple(path)


class Condition:
    """The expression of `until`. `problem` says why it has had no value, if it never had one."""

    def __init__(self, text: str) -> None:
        self.problem: str | None = None
        self._text = text
        self._expression = compile_expression(text)
        self._has_value = False

    def holds(self, engine: Engine) -> bool:
        """As in a watch, a tick on which the expression raises has no value."""
        if engine.program.kind != "app":
            found = self._in_state(engine)
        elif engine.sim.is_started:
            found = engine.sim.ask(_in_app, self._text, engine.number)
        else:
            return False
        self._has_value |= isinstance(found, bool)
        self.problem = None if self._has_value else str(found)
        return found is True

    def _in_state(self, engine: Engine) -> bool | str:
        try:
            return bool(self._expression(as_stored(engine.snapshot()), engine.number))
        except NameError as error:
            raise unknown_name(error) from None
        except Exception as error:
            return _describe(error)


def _in_app(app: ReplayedApp, text: str, tick: int) -> bool | str:
    try:
        return bool(app_fields.evaluate(app, text, tick))
    except Exception as error:
        return _describe(error)


def _describe(error: Exception) -> str:
    return storable(blank(f"{crash_type(error)}: {error}"), _ERROR_LENGTH)
