"""The files and packages that a program used on a worker, to compare with the caller's own."""

import hashlib
import json
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import NamedTuple

from tickreel.native.opened_files import Opened
from tickreel.outside.files.overlay import FOLDER_PREFIX
from tickreel.programs.source import LIBRARY_FOLDERS

_TICKREEL = Path(__file__).parents[2]
_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr", "/System", "/Library")
_CODE = (".py", ".pyc", ".so", ".pyd")


class UsedFile(NamedTuple):
    """A file or folder that a program read. A missing one has no digest.

    The path of an `installed` one starts from an entry of `sys.path`.
    """

    path: str
    installed: bool
    digest: str | None

    def differs_here(self) -> bool:
        path = Path(self.path)
        if not self.installed:
            return _digest(path) != self.digest
        # Without the package there is nothing to compare: a caller need not be able to replay.
        homes = (Path(entry) for entry in sys.path if Path(entry, path.parts[0]).exists())
        return (home := next(homes, None)) is not None and _digest(home / path) != self.digest


def files_read(opened: Sequence[Opened]) -> list[Path]:
    """Those that the process opened and did not write."""
    written = [each.path for each in opened if each.flags & (os.O_WRONLY | os.O_RDWR)]
    paths = {os.path.normpath(each.path) for each in opened} - {*map(os.path.normpath, written)}
    return sorted(map(Path, paths))


def used_files(paths: list[Path], folder: Path, start: Path) -> Iterator[UsedFile]:
    """Those that two machines should agree on.

    `folder` is the caller's working folder, and `start` the one in which the program began here.
    """
    entries = sorted(map(Path, filter(None, sys.path)), key=lambda entry: -len(entry.parts))
    for path in paths:
        home = next(filter(path.is_relative_to, entries), None)
        if path == home or path.is_relative_to(_TICKREEL):
            continue
        if any(part.startswith(FOLDER_PREFIX) for part in path.parts):
            continue  # the replay's own copies, which no other machine has
        if home is not None and home.name in LIBRARY_FOLDERS:
            inner = path.relative_to(home)
            # A library's code differs between platforms, so its version is compared instead.
            if path.suffix not in _CODE and not inner.parts[0].endswith("-info"):
                yield UsedFile(inner.as_posix(), True, _digest(path))
        elif path.is_relative_to(sysconfig.get_path("stdlib")):
            continue
        elif not path.is_absolute() or path.is_relative_to(folder):
            yield UsedFile(str(path), False, _digest(start / path))
        elif home is not None:
            yield UsedFile(path.relative_to(home).as_posix(), True, _digest(path))
        elif path.suffix not in _CODE and not _is_the_machines(path):
            yield UsedFile(str(path), False, _digest(path))


def versions_here() -> dict[str, str]:
    """Of two copies of a package, the one that an import finds."""
    found = (each.metadata for each in reversed(list(distributions())))
    return {each["Name"]: each["Version"] for each in found}


def other_versions(wanted: Mapping[str, str]) -> dict[Path, tuple[str, str]]:
    """The package and version of each file whose package is not installed as `wanted`."""
    return {
        Path(file.locate()): (name, version)
        for name, version in versions_here().items()
        if wanted.get(name, version) != version
        for file in next(iter(distributions(name=name))).files or ()
    }


def _is_the_machines(path: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.parts)  # such as a cache of fonts
    return is_hidden or any(map(path.is_relative_to, _SYSTEM_FOLDERS))


def _digest(path: Path) -> str | None:
    """Of a folder, it covers the names within."""
    try:
        if path.is_dir():
            names = (each.name for each in path.iterdir())
            shown = sorted(name for name in names if name[0] != "." and name != "__pycache__")
            return hashlib.blake2b(json.dumps(shown).encode()).hexdigest()
        if not path.is_file():
            return None
        with path.open("rb") as file:
            return hashlib.file_digest(file, "blake2b").hexdigest()
    except (OSError, ValueError):
        return None
