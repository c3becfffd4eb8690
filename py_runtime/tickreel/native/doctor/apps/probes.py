"""Runs in an app's process before the app: it notes unrecorded calls, and varies what they give."""

import functools
import os
import random
import sys
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any, Literal, NamedTuple

from tickreel.native.doctor.findings import SourceLine
from tickreel.programs.apps.replaying import ReplayedApp

Source = Literal["entropy", "thread", "environment", "process"]

# A call that passes only through these is the app's own.
_GO_BETWEENS = {
    *("tickreel", "os", "random", "secrets", "threading", "concurrent", "asyncio"),
    *("collections", "_collections_abc"),
}
_SETTINGS_OF_LIBRARIES = "SDL_", "PYGAME_"
_SMALL_SIZES, _BLOCKS_OF_A_SIZE = range(0, 112, 16), 20_000


class Use(NamedTuple):
    """A call by the app's own code that no reel records."""

    source: Source
    name: str
    line: SourceLine


def watch(app: ReplayedApp, varied: str | None = None) -> None:
    """To the app, the environment variable `varied` is unset instead of set, or the reverse."""
    app.kept[Use] = uses = dict[Use, None]()

    def note(source: Source, name: str) -> bool:
        """Says whether the app itself has called."""
        if app.is_paused and app.thread == threading.get_ident():
            return False
        if (line := _own_caller(app, sys._getframe(1))) is None:
            return False
        uses[Use(source, name, line)] = None
        return True

    def wrap(holder: Any, name: str, source: Source, called: str) -> None:
        real: Callable[..., Any] = getattr(holder, name)

        @functools.wraps(real)
        def wrapper(*arguments: Any, **named: Any) -> Any:
            note(source, called)
            return real(*arguments, **named)

        setattr(holder, name, wrapper)

    def read_variable(environment: Any, name: str) -> str:
        is_own = type(name) is str and not name.startswith(_SETTINGS_OF_LIBRARIES)
        is_own = is_own and name not in app.variables  # the reel gives those
        # A copy of the whole environment is read by a method that iterates.
        is_one = sys._getframe(1).f_code.co_name not in ("__iter__", "copy", "setdefault")
        if not (is_own and is_one and note("environment", name) and name == varied):
            return real_read(environment, name)
        try:
            real_read(environment, name)
        except KeyError:
            return "1"
        raise KeyError(name)

    real_read = type(os.environ).__getitem__
    type(os.environ).__getitem__ = read_variable  # type: ignore[method-assign]
    wrap(os, "urandom", "entropy", "os.urandom")
    wrap(random, "_urandom", "entropy", "secrets or SystemRandom")
    wrap(os, "getpid", "process", "os.getpid")
    wrap(threading.Thread, "start", "thread", "a thread")


def uses_so_far(app: ReplayedApp) -> list[Use]:
    return list(app.kept[Use])


def scatter_memory(app: ReplayedApp) -> None:
    """Two replays fork from one process, so their objects would lie at the same addresses."""
    blocks: list[object] = [
        bytes(size) if size else object() for size in _SMALL_SIZES for _ in range(_BLOCKS_OF_A_SIZE)
    ]
    random.Random(0).shuffle(blocks)
    del blocks[len(blocks) // 2 :]
    app.kept[scatter_memory] = blocks


def _own_caller(app: ReplayedApp, start: FrameType) -> SourceLine | None:
    frame: FrameType | None = start
    while frame is not None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package == "tickreel" and frame.f_globals is not globals() and _is_own_work(frame):
            return None
        if package != "tickreel" and app.is_own_file(frame.f_code.co_filename):
            return SourceLine(frame.f_code.co_filename, frame.f_lineno)
        if package not in _GO_BETWEENS:
            return None
        frame = frame.f_back
    return None


def _is_own_work(frame: FrameType) -> bool:
    """Whether Tickreel calls for itself, and not as the wrapper of what it calls."""
    return "<locals>" not in frame.f_code.co_qualname
