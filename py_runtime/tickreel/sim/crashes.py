"""How an exception from a program is named and shown."""

import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from tickreel.sim.credentials import blank
from tickreel.sim.values.text import storable

MAX_TRACEBACK = 20_000
_PACKAGE = Path(__file__).parents[1]
_QUOTED_SOURCE = re.compile(r'^(([ |]*)File ".*)(?:\n\2  .*)+', re.MULTILINE)
_shows_source = ContextVar("shows_source", default=True)


class AppCrash(Exception):
    """An exception that ended an app, which runs elsewhere and has classes of its own."""

    def __init__(self, type: str, traceback: str, checksums: dict[str, int]) -> None:
        super().__init__(type, traceback, checksums)
        self.type, self.traceback, self.checksums = type, traceback, checksums


def crash_type(error: BaseException) -> str:
    if isinstance(error, AppCrash):
        return error.type
    # No module: the same class is in __main__ when recorded, and in `game` when replayed.
    return storable(type(error).__name__, 200)


def crash_traceback(error: BaseException) -> str:
    """The traceback without Tickreel's own frames, full paths and credentials."""
    if isinstance(error, AppCrash):
        return stored_traceback(error.traceback)
    summary = traceback.TracebackException.from_exception(error)
    waiting = [summary]
    while waiting:
        part = waiting.pop()
        part.stack[:] = [frame for frame in part.stack if _is_program_file(frame.filename)]
        for frame in part.stack:
            frame.filename = Path(frame.filename).name
        if not _shows_source.get():
            _drop_source_lines(part)
        linked = [part.__cause__, part.__context__, *(part.exceptions or ())]
        waiting += [other for other in linked if other is not None]
    return storable(blank("".join(summary.format()).rstrip()), MAX_TRACEBACK)


def stored_traceback(text: str) -> str:
    """A traceback from a reel, shown by the same rules as one that replay has raised."""
    return blank(text if _shows_source.get() else _QUOTED_SOURCE.sub(r"\1", text))


@contextmanager
def without_source_lines() -> Iterator[None]:
    """Within it, tracebacks name files, lines and functions, and quote no source."""
    token = _shows_source.set(False)
    try:
        yield
    finally:
        _shows_source.reset(token)


def _drop_source_lines(part: traceback.TracebackException) -> None:
    part.stack[:] = [
        traceback.FrameSummary(frame.filename, frame.lineno, frame.name, line="")
        for frame in part.stack
    ]
    vars(part)["text"] = None  # the line that a SyntaxError quotes


def _is_program_file(filename: str) -> bool:
    if filename.startswith("<frozen importlib"):
        return False
    file = Path(filename)
    return not file.is_relative_to(_PACKAGE) or "samples" in file.relative_to(_PACKAGE).parts
