"""What a folder holds, and in which order. A reel has only a checksum of each name."""

import os
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath
from typing import Any, Self

from tickreel.outside.files.access import Asker, Files
from tickreel.outside.files.names import ALIASES
from tickreel.outside.files.overlay import Overlay
from tickreel.outside.surroundings import current

_SIZE = 3


def as_recorded(files: Files, folder: str, names: list[str], asker: Asker | None) -> list[str]:
    """The names that the app gets. In replay, those that have come since are not among them."""
    if files.hidden:
        names = [name for name in names if str(PurePath(folder, name)) not in files.hidden]
    is_own = files.names.is_in("app", folder)
    if current() is None or not (asker == "app" or (asker == "library" and is_own)):
        return names
    known: dict[bytes, bytes] = files.app.kept.setdefault(as_recorded, {})
    source = "listing" if asker == "app" else "listing library"
    if files.app.mode == "replay" and isinstance(files, Overlay):
        names = _replayed(files, folder, names, source, known)
    else:
        keys, order = _sums(files.names.stored(folder).split(ALIASES)), _sums(names)
        is_news, known[keys] = known.get(keys) != order, order
        latest = files.app.kept[source] = [keys, order] if is_news else files.app.kept.get(source)
        files.app.readings.state(source, lambda: latest, None)
    if is_own:
        lasting = (name for name in names if not name.startswith((".", "__pycache__")))
        summed = zlib.crc32(_sums(sorted(name for name in lasting if not name.endswith(".reel"))))
        files.app.files_read.setdefault(str(PurePath(folder, "*")), summed % 2**16)
    return names


def _replayed(
    files: Overlay, folder: str, names: list[str], source: str, known: dict[bytes, bytes]
) -> list[str]:
    latest = b""
    match files.app.readings.state(source, lambda: None, None):
        case [bytes(keys), bytes(latest)]:
            known.update(dict.fromkeys(_split(keys), latest))
    found = (known.get(_sums([name])) for name in files.names.candidates(folder))
    order = next((each for each in found if each is not None), None)
    # A temporary folder has another name in each run.
    ranks = {each: rank for rank, each in enumerate(_split(latest if order is None else order))}
    if order is not None:
        names = [
            name
            for name in names
            if _sums([name]) in ranks or files.has_written(str(PurePath(folder, name)))
        ]
    return sorted(names, key=lambda name: ranks.get(_sums([name]), len(ranks)))


def _sums(names: Iterable[str]) -> bytes:
    return b"".join(zlib.crc32(os.fsencode(name)).to_bytes(4)[:_SIZE] for name in names)


def _split(sums: bytes) -> list[bytes]:
    return [sums[start : start + _SIZE] for start in range(0, len(sums), _SIZE)]


class Entry:
    """An `os.DirEntry` that asks the wrapped functions of `os`."""

    def __init__(self, name: Any, path: Any, folder: str) -> None:
        self.name, self.path, self._whole = name, path, Path(folder, os.fsdecode(name))

    def __fspath__(self) -> Any:
        return self.path

    def __repr__(self) -> str:
        return f"<DirEntry {self.name!r}>"

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self._whole, follow_symlinks=follow_symlinks)  # noqa: PTH116

    def inode(self) -> int:
        return os.lstat(self._whole).st_ino

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._whole.is_dir() and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._whole.is_file() and (follow_symlinks or not self.is_symlink())

    def is_symlink(self) -> bool:
        return self._whole.is_symlink()

    def is_junction(self) -> bool:
        return False


class Entries:
    """What `os.scandir` gives."""

    def __init__(self, entries: Iterable[Any]) -> None:
        self._entries: Iterator[Any] = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
