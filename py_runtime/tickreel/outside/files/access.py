"""What a recording and a replay share: who asks for a file, and which file a path means."""

import abc
import contextlib
import functools
import os
import sys
import threading
from collections.abc import Collection, Iterator
from pathlib import PurePath
from types import FrameType
from typing import Any, Literal

from tickreel.outside.callers import package_of
from tickreel.outside.files.names import Names, is_device, is_installed
from tickreel.outside.interception import WRAPPER_MODULES
from tickreel.outside.surroundings import OWN, Surroundings, on_any_thread

Use = Literal[
    "look",  # at whether it exists, and at its size
    "read",
    "append",  # or another change that keeps the contents and does not show them
    "overwrite",
    "update",
    "connect",  # to a database, which may or may not be written
    "create",
    "folders",
    "remove",
    "move",
]
Asker = Literal["app", "library", "logging", "tempfile"]

_MOST_LINKS = 40
_MOST_REMEMBERED = 4096
_WRAPPERS = (
    "tickreel.outside.files",
    "tickreel.outside.pygame",
    *WRAPPER_MODULES,
    "tickreel.programs.reads",
)


def active_files() -> "Files | None":
    """The running app's, on any thread, unless Tickreel itself is at work on this one."""
    if (app := on_any_thread()) is None or (files := app.kept.get(Files)) is None:
        return None
    return None if threading.get_ident() in files.unwatched_threads else files


def callers() -> Iterator[FrameType]:
    """The frames above the wrappers of files."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        if not str(frame.f_globals.get("__name__")).startswith(_WRAPPERS):
            yield frame
        frame = frame.f_back


def _target_of(link: str) -> str:
    """Windows adds a prefix, with which the same file would have a second path."""
    target = os.readlink(link)  # noqa: PTH115
    if sys.platform == "win32":
        return target.replace("\\\\?\\UNC\\", "\\\\", 1).removeprefix("\\\\?\\")
    return target


class Files(abc.ABC):
    """The files of one run. Its paths are absolute, and lead through no link."""

    def __init__(self, app: Surroundings) -> None:
        self.app = app
        self.hidden: Collection[str] = ()  # what listings leave out
        self.unwatched_threads: set[int] = set()
        self.descriptors: dict[int, str] = {}
        # A game may load the same file in each frame. Whatever can change a link clears this.
        self.resolved: dict[tuple[str, str, bool], str] = {}
        self.is_apps = functools.lru_cache(_MOST_REMEMBERED)(self._is_apps)
        self.lock = threading.RLock()
        with self.unwatched():
            self.names = Names(app.folder)

    @abc.abstractmethod
    def use(self, path: str, use: Use, asker: Asker | None) -> str | None:
        """Prepares for that use. Gives the path to take instead, if there is one."""

    def moved(self, source: str, target: str) -> None:  # noqa: B027
        """A file or folder has been renamed."""

    def place_of(self, path: str) -> str:
        """Where the file is that the app sees at this path."""
        return path

    def as_seen(self, place: str) -> str:
        """The reverse of `place_of`."""
        return place

    @contextlib.contextmanager
    def unwatched(self) -> Iterator[None]:
        thread = threading.get_ident()
        is_outermost = thread not in self.unwatched_threads
        try:
            self.unwatched_threads.add(thread)
            yield
        finally:
            if is_outermost:
                self.unwatched_threads.discard(thread)

    def path_for(self, given: Any, use: Use, asker: Asker | None) -> Any:
        with self.lock, self.unwatched():
            path = self.resolve(given)
            place = None if path is None else self.use(path, use, asker)
            return (
                given if place is None or place == os.path.realpath(os.fsdecode(given)) else place
            )

    def resolve(self, given: Any, folder: int | None = None, *, follow: bool = True) -> str | None:
        """None for what is no path. `folder` is the descriptor from which a relative one starts."""
        try:
            text = os.fsdecode(given)
            start = "" if os.path.isabs(text) else self._start(folder)  # noqa: PTH117
        except (TypeError, OSError):
            return None
        if not text or "\0" in text:
            return None
        if (key := (start, text, follow)) not in self.resolved:
            if len(self.resolved) > _MOST_REMEMBERED:
                self.resolved.clear()
            self.resolved[key] = self._without_links(PurePath(start, text), follow=follow)
        return self.resolved[key]

    def _without_links(self, spelled: PurePath, *, follow: bool) -> str:
        path, *waiting = PurePath(self.as_seen(str(spelled))).parts
        links = 0
        while waiting:
            if (part := waiting.pop(0)) == "..":
                path = str(PurePath(path).parent)
                continue
            path = os.path.join(path, part)  # noqa: PTH118
            if (waiting or follow) and links < _MOST_LINKS and not is_device(path):
                with contextlib.suppress(OSError, ValueError):
                    target = PurePath(path).parent / _target_of(self.place_of(path))
                    path, *waiting = *target.parts, *waiting
                    links += 1
        return path

    def _start(self, folder: int | None) -> str:
        if folder is None:
            return os.getcwd()  # noqa: PTH109
        return self.descriptors.get(folder) or os.readlink(f"/proc/self/fd/{folder}")  # noqa: PTH115

    def asker(self) -> Asker | None:
        """None for Tickreel, and for a library that is being imported."""
        found: Asker | None = None
        for frame in callers():
            package = package_of(frame)
            if self.app.reader_of(frame) == OWN:
                return found or "app"
            if package in ("importlib", "_frozen_importlib", "linecache"):
                if frame.f_code.co_name in ("_call_with_frames_removed", "updatecache"):
                    return None
            elif package == "tickreel":
                return found
            elif package in ("logging", "tempfile"):
                found = found or ("logging" if package == "logging" else "tempfile")
            elif package not in sys.stdlib_module_names:
                found = found or "library"
        return found or "library"

    def _is_apps(self, path: str) -> bool:
        """Whether it may be the app's data, as opposed to a device or part of an installation."""
        is_own = self.names.is_in("app", path) and self.app.is_own_file(path)
        return is_own or not (is_device(path) or is_installed(path))
