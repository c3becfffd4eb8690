"""Lists the user's own files in a folder."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

from tickreel.replay.catalog import CATALOG_FILE


def own_files(folder: Path) -> Iterator[Path]:
    """The files at any depth, without hidden ones, caches, environments and a studio's own."""
    # Not rglob, which passes over a folder that it cannot read.
    for parent, folders, names in os.walk(folder, onerror=_raise):
        is_site = CATALOG_FILE in names and "runtime" in folders
        skipped = {"__pycache__", *(("runtime", "programs") if is_site else ())}
        folders[:] = [
            name
            for name in folders
            if not (name.startswith(".") or name in skipped or _is_environment(Path(parent, name)))
        ]
        yield from (Path(parent, name) for name in names if not name.startswith("."))


def _is_environment(folder: Path) -> bool:
    return folder.name == "node_modules" or (folder / "pyvenv.cfg").is_file()


def _raise(error: OSError) -> NoReturn:
    raise error
