"""The one object through which the wrappers of clocks, files and the like reach a running app.

Wrappers are installed once and stay. Each asks `current()`, and calls the real function if there is
no app, if another thread is the caller, or if Tickreel itself is at work.
"""

import abc
import contextlib
import shutil
import sys
import weakref
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from threading import get_ident
from types import FrameType
from typing import Any, Literal

from tickreel.errors import Unsupported
from tickreel.outside.callers import LIBRARY_FOLDERS
from tickreel.outside.calls.turns import IS_OUTSIDE, Calls
from tickreel.outside.calls.waits import current_calls
from tickreel.outside.readings import Readings

Mode = Literal["play", "bot", "replay"]
TickEnding = Literal["frame", "input", "tick", "call", "polling", "exit"]

OWN = ""
# What these read tells of the machine, and not of the app.
_UNRECORDED_PACKAGES = {
    *("asyncio", "concurrent", "importlib", "multiprocessing", "queue", "selectors", "socket"),
    *("ssl", "subprocess", "tempfile", "threading", "tickreel", "zipimport", "pyodide", "_pyodide"),
    "anyio",
}

_current: "Surroundings | None" = None


def current() -> "Surroundings | None":
    """The app on whose behalf the caller runs."""
    app = _current
    if app is None or app.is_paused or app.thread != get_ident() or IS_OUTSIDE.get():
        return None
    return app


def on_other_thread() -> "tuple[Surroundings, Calls] | None":
    """The app that has handed work to the caller's thread, with its calls."""
    app = _current
    if app is None or app.thread == get_ident() or (calls := current_calls()) is None:
        return None
    return app, calls


def on_any_thread() -> "Surroundings | None":
    """The running app, whoever asks."""
    return _current


class Surroundings(abc.ABC):
    """The outside world of one run of an app.

    `folder` holds its main file. `left_out` says why each part of the run is in no hash. Under a
    bot, `waited` is the app's only time, in microseconds.
    """

    def __init__(self, mode: Mode, readings: Readings, seed: int, folder: Path) -> None:
        self.mode = mode
        self.readings = readings
        self.seed = seed
        self.folder = folder
        self.thread = get_ident()
        self.is_paused = False
        self.waited = 0
        self.left_out: dict[str, str] = {}
        self.recent_output = ""
        self.files_read: dict[str, int | None] = {}
        # Why a replay cannot go on, even if the app catches the error that it got.
        self.refusal: Unsupported | None = None
        # What each kind of wrapper keeps for this run, under a key of its own.
        self.kept: dict[object, Any] = {}
        self.at_end: list[Callable[[], None]] = []
        self._readers: dict[object, str | None] = {}
        readings.on_full = lambda: self.end_tick("polling")

    @abc.abstractmethod
    def end_tick(
        self,
        ending: TickEnding,
        *,
        screen: bytes | None = None,
        values: Mapping[str, object] | None = None,
    ) -> None:
        """Returns when the next tick begins. `screen` is the digest of a frame, in four bytes."""

    @abc.abstractmethod
    def add_output(self, text: str) -> None:
        """The app has printed this."""

    @abc.abstractmethod
    def say_once(self, text: str) -> None:
        """Tells the person who records of something that the reel will lack."""

    @abc.abstractmethod
    def note_read(self, path: str, place: str | None = None) -> None:
        """The app opens this file for reading. In a replay, `place` is where that is."""

    @abc.abstractmethod
    def keep_first_contents(self, name: str, data: bytes | None, path: str) -> None:
        """Stores what a file held before the run first wrote it, or None if it did not exist."""

    @property
    @abc.abstractmethod
    def first_contents(self) -> Mapping[str, bytes | None]:
        """In a replay, all that the recording has stored with `keep_first_contents`."""

    @property
    @abc.abstractmethod
    def has_threads(self) -> bool:
        """Whether the app has ever started one."""

    def make_private_folder(self, folder: str) -> None:
        """The one that a replay or a bot writes to, which does not outlast the run."""
        Path(folder).mkdir(mode=0o700)
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)

    def activate(self) -> None:
        global _current
        _current, self.thread = self, get_ident()

    def deactivate(self) -> None:
        global _current
        if _current is self:
            _current = None
        while self.at_end:
            self.at_end.pop()()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Within it, the wrappers on the app's thread call the real functions."""
        before, self.is_paused = self.is_paused, True
        try:
            yield
        finally:
            self.is_paused = before

    def skips_wait(self, seconds: float) -> bool:
        """Whether a wait is to end at once. A bot's time then moves on by it."""
        if self.mode == "bot":
            self.waited += max(round(seconds * 1e6), 0)
        return self.mode != "play"

    def reader_of(self, frame: FrameType) -> str | None:
        """`OWN` for the app's code, a library's name, or None for what is never recorded."""
        file = frame.f_code.co_filename
        if file not in self._readers:
            self._readers[file] = self._reader(str(frame.f_globals.get("__name__")), file)
        return self._readers[file]

    def is_own_file(self, file: str) -> bool:
        """Whether it is one of the app's modules, which may be installed like a library."""
        path = Path(file)
        if self.folder.name not in LIBRARY_FOLDERS and path.is_relative_to(self.folder):
            path = path.relative_to(self.folder)
        elif file.startswith("<") or path.is_relative_to(_STANDARD) or path.is_relative_to(_OURS):
            return False
        return LIBRARY_FOLDERS.isdisjoint(path.parts)

    def _reader(self, module: str, file: str) -> str | None:
        if module == "__main__" or self.is_own_file(file):
            return OWN
        package = module.partition(".")[0]
        return None if package in _UNRECORDED_PACKAGES else package


_STANDARD = Path(sys.modules["contextlib"].__file__ or "").parent
_OURS = Path(__file__).parents[1]
