"""Lists the user's own files in a folder."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn

from tickreel.programs.catalog import CATALOG_FILE


def own_files(folder: Path) -> Iterator[Path]:
    """The files at any depth, without hidden ones, caches, environments and a studio's own.

    A file comes under each name that a program could open it by. A link to a folder further up is
    not followed, since it leads back here, and to all that lies beside this folder.
    """

    def leads_onward(inner: Path) -> bool:
        real = inner.resolve()
        above = (each for each in inner.parents if each.is_relative_to(folder))
        return not any(each.resolve().is_relative_to(real) for each in above)

    return _walk(folder, leads_onward)


def reachable_files(folder: Path) -> Iterator[Path]:
    """Like `own_files`, but it follows every link, and enters each folder under one name only."""
    entered: set[Path] = set()

    def is_new(inner: Path) -> bool:
        count = len(entered)
        entered.add(inner.resolve())
        return len(entered) > count

    is_new(folder)
    return _walk(folder, is_new)


def is_broken_link(path: Path) -> bool:
    return path.is_symlink() and not os.path.exists(path)  # noqa: PTH110 - which never raises


def _walk(top: Path, may_enter: Callable[[Path], bool]) -> Iterator[Path]:
    """Linked folders come last, so that a folder is first met under its own name."""
    waiting = deque([top])
    while waiting:
        folder = waiting.popleft()
        if folder != top and not may_enter(folder):
            continue
        # Not rglob, which passes over a folder that it cannot read.
        _, folders, names = next(os.walk(folder, onerror=_raise))
        is_site = CATALOG_FILE in names and "runtime" in folders
        skipped = {"__pycache__", *(("runtime", "programs") if is_site else ())}
        for inner in (folder / name for name in sorted(folders)):
            if not (inner.name.startswith(".") or inner.name in skipped or _is_environment(inner)):
                (waiting.append if inner.is_symlink() else waiting.appendleft)(inner)
        yield from (folder / name for name in names if not name.startswith("."))


def _is_environment(folder: Path) -> bool:
    return folder.name == "node_modules" or (folder / "pyvenv.cfg").is_file()


def _raise(error: OSError) -> NoReturn:
    raise error
