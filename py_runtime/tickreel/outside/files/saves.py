"""While recording: keeps what each file held before the app first changed it."""

import contextlib
import itertools
import os
import re
import stat
from collections.abc import Collection
from pathlib import Path, PurePath
from typing import NamedTuple

from tickreel.outside.files.access import Asker, Files, Use
from tickreel.outside.files.names import SIZE, is_below_any, is_code, is_within
from tickreel.outside.surroundings import Surroundings

MOST_BYTES = 32 << 20
_MOST_MISSING = 256
_MOST_MOVED = 1000
_LOG = re.compile(r"(?<![a-z])logs?(?![a-z])", re.IGNORECASE)


class _Unseen(NamedTuple):
    """First contents that the app has not read. They are the first bytes of a file."""

    first_path: str
    size: int


class _Database(NamedTuple):
    """A file as it was when the app connected to it."""

    stamp: tuple[int, int] | None
    data: bytes | None


class SaveKeeper(Files):
    """The files of a recording. Of one whose contents the app never sees, it keeps the size."""

    def __init__(
        self, app: Surroundings, hidden: Collection[str] = (), *, has_run: bool = False
    ) -> None:
        super().__init__(app)
        self.hidden = hidden
        self._has_run = has_run
        self._read: set[str] = set()
        self._kept: set[str] = set()
        self._new: set[str] = set()  # nothing was at or below these
        self._unseen: dict[str, _Unseen] = {}
        self._databases: dict[str, _Database] = {}
        self._missing: dict[str, None] = {}
        self._room_for_missing = _MOST_MISSING

    def use(self, path: str, use: Use, asker: Asker | None) -> None:
        is_cache = asker == "library" and self.names.is_in("cache", path)
        if asker is None or is_cache or not self.is_apps(path):
            return
        if path in self._unseen and (use == "overwrite" or not os.path.lexists(path)):
            del self._unseen[path]
        with contextlib.suppress(OSError):  # the app's own call will meet it too
            if use in ("look", "read", "update", "connect"):
                self._see(path, use, asker)
            if use not in ("look", "read", "connect") and not is_code(path):
                self._change(path, use, asker)

    def moved(self, source: str, target: str) -> None:
        self._unseen.pop(target, None)
        for path in [each for each in self._unseen if is_within(each, source)]:
            self._unseen[target + path.removeprefix(source)] = self._unseen.pop(path)

    def catch_up(self, error: BaseException | None = None) -> None:
        """Keeps what has turned out to matter during a tick.

        A file for lack of which the app has crashed stays out, so that adding it mends the replay.
        """
        if not self._missing and not self._databases:
            return
        files: Files = self.app.kept[Files]  # under a bot, that is not this one
        with files.lock, files.unwatched(), contextlib.suppress(OSError):
            if isinstance(error, FileNotFoundError):
                self._missing.pop(self.resolve(error.filename) or "", None)
            while self._missing:
                if not os.path.lexists(path := self._missing.popitem()[0]):
                    self._keep_way_to(path)
            known = self._databases.items()
            self._keep_databases([path for path, each in known if _stamp(path) != each.stamp])

    def _see(self, path: str, use: Use, asker: Asker) -> None:
        if use != "look" and (unseen := self._unseen.pop(path, None)) is not None:
            self._keep(unseen.first_path, _contents(path, unseen.size))
        if path in self._kept or self._is_new(path):
            return
        exists = os.path.lexists(path)
        if use == "connect" and path not in self._databases:
            self._databases[path] = _Database(_stamp(path), _contents(path) if exists else None)
        if exists and use != "look":
            self._read.add(path)
            self.app.note_read(path)
        elif not exists and use != "connect" and asker == "app" and not is_code(path):
            self._note_missing(path)

    def _note_missing(self, path: str) -> None:
        """Another machine may have it, and so may this one after the next game."""
        if path in self._missing:
            return
        if self._room_for_missing:
            self._room_for_missing -= 1
            self._missing[path] = None
        else:
            self.app.say_once(
                f"The app has looked for over {_MOST_MISSING} files that do not exist; if a later "
                "one of them exists in a replay, the reel may not verify."
            )

    def _change(self, path: str, use: Use, asker: Asker) -> None:
        if path in self._databases:
            self._keep_databases([path])
        elif asker == "tempfile" and not os.path.lexists(path):
            self._new.add(path)  # replay will choose another name
        else:
            is_log = asker == "logging" or bool(_LOG.search(PurePath(path).name))
            self._keep_way_to(path, is_seen=self._has_run and not is_log)
        if use == "overwrite":
            self._unseen.pop(path, None)
        elif use == "move" and not Path(path).is_symlink():
            moved = Path(path).rglob("*")
            for inner in itertools.islice(moved, _MOST_MOVED):
                self._keep_way_to(str(inner), is_seen=self._has_run)
            if next(moved, None):
                self.app.say_once(
                    f"The app renames a folder of over {_MOST_MOVED:,} files, and the reel keeps "
                    "no more; give the folder its old name again before you replay."
                )

    def _keep_way_to(self, path: str, *, is_seen: bool = False) -> None:
        """With the folders above it, which another machine may lack."""
        if path in self._kept or self._is_new(path):
            return
        for each in self.names.way_down(path):
            if each in self._kept:
                continue
            self._kept.add(each)
            if not os.path.lexists(each):
                if each == path or not self.names.is_place(each):
                    self._new.add(each)
                    self._keep(each, None)
                    return
            elif stat.S_ISDIR(mode := os.lstat(each).st_mode):
                if not (self.names.is_in("app", each) and self.names.is_place(each)):
                    self.app.keep_first_contents(self.names.stored(each) + "/", b"", each)
            elif each == path and stat.S_ISREG(mode) and not is_code(path):
                self._keep_file(path, is_seen=is_seen or path in self._read)

    def _keep_file(self, path: str, *, is_seen: bool) -> None:
        if is_seen:
            self._keep(path, _contents(path))
        else:
            self._unseen[path] = unseen = _Unseen(path, os.lstat(path).st_size)
            self.app.keep_first_contents(SIZE + self.names.stored(path), b"%d" % unseen.size, path)

    def _keep_databases(self, changed: list[str]) -> None:
        """A database and its journal go together."""
        stems = tuple(path.removesuffix("-wal").removesuffix("-journal") for path in changed)
        for path in [each for each in self._databases if each.startswith(stems)]:
            data = self._databases.pop(path).data
            self._keep_way_to(str(PurePath(path).parent))
            self._kept.add(path)
            self._keep(path, data)

    def _keep(self, path: str, data: bytes | None) -> None:
        self.app.keep_first_contents(self.names.stored(path), data, path)

    def _is_new(self, path: str) -> bool:
        return is_below_any(path, self._new)


def _contents(path: str, size: int = MOST_BYTES + 1) -> bytes:
    with Path(path).open("rb") as file:
        return file.read(min(size, MOST_BYTES + 1))


def _stamp(path: str) -> tuple[int, int] | None:
    """It changes with a write to the database, or to its write-ahead log."""
    with contextlib.suppress(OSError):
        status, logged = os.lstat(path), 0
        with contextlib.suppress(OSError):
            logged = os.lstat(f"{path}-wal").st_size
        return status.st_mtime_ns, status.st_size + logged
    return None
