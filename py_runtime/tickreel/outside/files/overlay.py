"""In replay: a private folder that takes every write, and holds the reel's first contents."""

import contextlib
import errno
import os
import secrets
import shutil
import stat
import sys
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePath

from tickreel.outside.files import stored_code
from tickreel.outside.files.access import Asker, Files, Use
from tickreel.outside.files.names import (
    ALIASES,
    SIZE,
    is_below_any,
    is_code,
    is_device,
    temporary_folder,
)
from tickreel.outside.files.saves import MOST_BYTES
from tickreel.outside.surroundings import Surroundings

FOLDER_PREFIX = "tickreel-replay-"


class Overlay(Files):
    """The files of a replay. Each path has a copy, which is the same path below the overlay."""

    def __init__(self, app: Surroundings) -> None:
        super().__init__(app)
        with self.unwatched():
            temporary = os.path.realpath(temporary_folder())
            self._root = str(PurePath(temporary, FOLDER_PREFIX + secrets.token_hex(8)))
            app.make_private_folder(self._root)
        self._private: set[str] = set()  # at and below these, only the copy counts
        self._folders: set[str] = set()  # these exist, and hold the real files too
        self._looked_up: set[str] = set()
        self._from_reel: set[str] = set()
        self._written: set[str] = set()
        self._stored: dict[str, tuple[str, bytes | None]] = {}
        self._stored_in: defaultdict[str, set[str]] = defaultdict(set)
        self.add_first_contents(app.first_contents)

    def add_first_contents(self, contents: Mapping[str, bytes | None]) -> None:
        for key, data in contents.items():
            self._index(key, data)
        self._looked_up.clear()
        if any(contents.values()):
            stored_code.allow_enums()

    def _index(self, key: str, data: bytes | None) -> None:
        kind = "folder" if key.endswith("/") else "size" if key.startswith(SIZE) else "file"
        for name in key.removeprefix(SIZE).removesuffix("/").split(ALIASES):
            if kind == "file" or name not in self._stored:
                self._stored[name] = kind, data
            folder, _, last = name.rpartition("/")
            if last not in ("", ".", "..") and not {"\\", "\0", ":"} & set(last):
                self._stored_in[folder].add(last)

    def use(self, path: str, use: Use, asker: Asker | None) -> str:
        place = self.place_of(path)
        if use in ("read", "update", "connect"):
            self._note_read(path, place, asker)
        if use in ("look", "read"):
            return place
        if is_device(path) or _is_special(place):
            return os.devnull if use in ("append", "overwrite", "update") else self._refuse(path)
        if use == "folders":
            self._add_folder(path)
        elif not self._is_private(path):
            self._copy_up(path, use)
        elif Path(self.place_of(str(PurePath(path).parent))).is_dir():
            self._make_folder(str(PurePath(path).parent))
        if use != "connect":
            self._written.add(path)
        return self._copy_of(path)

    def moved(self, source: str, target: str) -> None:
        self._private.add(target)

    def place_of(self, path: str) -> str:
        if self._stored and path not in self._looked_up:
            for each in [*map(str, reversed(PurePath(path).parents)), path]:
                if each not in self._looked_up:
                    self._looked_up.add(each)
                    self._take_from_reel(each)
        is_copy = self._is_private(path) or (path in self._folders and not Path(path).is_dir())
        return self._copy_of(path) if is_copy else path

    def as_seen(self, place: str) -> str:
        if not place.startswith(self._root + os.sep):
            return place
        rest = place.removeprefix(self._root)
        return f"{rest[1]}:{rest[2:] or os.sep}" if sys.platform == "win32" else rest

    def listing(self, folder: str) -> list[str]:
        """Sorted. Raises as `os.listdir` would."""
        names = set(os.listdir(self.place_of(folder)))  # noqa: PTH208
        with contextlib.suppress(OSError):
            names.update(os.listdir(self._copy_of(folder)))  # noqa: PTH208
        for name in self.names.candidates(folder) if self._stored else ():
            names |= self._stored_in.get(name, set())
        paths = ((name, str(PurePath(folder, name))) for name in names)
        return sorted(name for name, path in paths if os.path.lexists(self.place_of(path)))

    def has_written(self, path: str) -> bool:
        return path in self._written

    def restore_first_contents(self) -> None:
        for path in sorted(self._looked_up):
            self._take_from_reel(path, is_again=True)
        self._written.clear()
        self.resolved.clear()

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            if self.as_seen(here := str(Path.cwd())) != here:
                os.chdir(self.app.folder)
        shutil.rmtree(self._root, ignore_errors=True)

    def _note_read(self, path: str, place: str, asker: Asker | None) -> None:
        if path in self._from_reel:
            stored_code.restrict(self)
        is_first = path not in self._written and (path in self._from_reel or place == path)
        if asker is not None and is_first and self.is_apps(path):
            self.app.note_read(path, place)

    def _take_from_reel(self, path: str, *, is_again: bool = False) -> None:
        found = (self._stored.get(name) for name in self.names.candidates(path))
        entry = next(filter(None, found), None)
        if entry is None or is_code(path) or not self.is_apps(path):
            return
        kind, data = entry
        if kind == "folder":
            if not self._is_private(path):
                self._add_folder(path)
        elif self.app.folder.is_relative_to(path) or (self._is_private(path) and not is_again):
            return
        elif data is None:
            self._private.add(path)
            with contextlib.suppress(OSError):
                Path(self._copy_of(path)).unlink()
        else:
            with contextlib.suppress(NotADirectoryError, FileExistsError, IsADirectoryError):
                self._add_folder(str(PurePath(path).parent))
                self._write(path, kind, data)

    def _write(self, path: str, kind: str, data: bytes) -> None:
        self._private.add(path)
        if (copy := Path(self._copy_of(path))).is_symlink():
            copy.unlink()
        with copy.open("wb") as file:
            if kind == "file":
                file.write(data)
                self._from_reel.add(path)
            elif data.isdigit() and len(data) < 20:
                file.truncate(min(int(data), MOST_BYTES))

    def _copy_up(self, path: str, use: Use) -> None:
        place, parent = self.place_of(path), str(PurePath(path).parent)
        if Path(self.place_of(parent)).is_dir():
            self._make_folder(parent)
        copy = self._copy_of(path)
        if Path(place).is_symlink():
            Path(copy).symlink_to(Path(place).readlink())
        elif Path(place).is_dir():
            self._make_folder(path)
            inner = self.listing(path) if use in ("move", "remove") else None
            if inner is None:
                return
            if inner and use == "remove":
                raise OSError(errno.ENOTEMPTY, os.strerror(errno.ENOTEMPTY), path)
            for each in (str(PurePath(path, name)) for name in inner):
                if not self._is_private(each):
                    self._copy_up(each, use)
        elif Path(place).is_file():
            shutil.copyfile(os.devnull if use == "overwrite" else place, copy)
            shutil.copystat(place, copy)
        elif use == "create" and not Path(copy).parent.is_dir():
            return
        self._private.add(path)

    def _add_folder(self, path: str) -> None:
        self._make_folder(path)
        self._folders.update([path, *map(str, PurePath(path).parents)])

    def _make_folder(self, path: str) -> None:
        Path(self._copy_of(path)).mkdir(parents=True, exist_ok=True)

    def _copy_of(self, path: str) -> str:
        return self._root + (os.sep + path.replace(":", "", 1) if sys.platform == "win32" else path)

    def _is_private(self, path: str) -> bool:
        return is_below_any(path, self._private)

    def _refuse(self, path: str) -> str:
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)


def _is_special(place: str) -> bool:
    try:
        mode = os.lstat(place).st_mode
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode) or stat.S_ISLNK(mode))
