"""The files and packages that a program used on a worker, to compare with the caller's own."""

import hashlib
import importlib.util
import json
import os
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, NamedTuple

from tickreel.programs.source import LIBRARY_FOLDERS

_TICKREEL = Path(__file__).parents[2]
_SYSTEM_FOLDERS = ("/dev", "/etc", "/proc", "/run", "/sys", "/usr", "/System", "/Library")
_CODE = (".py", ".pyc", ".so", ".pyd")


class UsedFile(NamedTuple):
    """An `installed` one has its path from an entry of `sys.path`. A missing one has no digest."""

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


def log_files(log: Path) -> None:
    """From now on, this process notes each path that it opens or lists."""
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    start = Path.cwd()
    seen = set()

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir") or isinstance(arguments[0], int):
            return
        if event != "open" and "importlib" in sys._getframe(1).f_code.co_filename:
            return
        path, here = os.fsdecode(arguments[0] or "."), Path.cwd()
        is_written = event == "open" and bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
        entry = os.path.normpath(path if here == start else here / path), is_written
        if entry not in seen:
            seen.add(entry)
            os.write(descriptor, json.dumps(entry).encode() + b"\n")

    sys.addaudithook(note)


def files_read(log: Path) -> list[Path]:
    """Not those that the process wrote, nor any beside the log. Bytecode stands for its source."""
    entries = [json.loads(line) for line in log.read_bytes().split(b"\n")[:-1]]
    written = {path for path, is_written in entries if is_written}
    paths = {_source_of(Path(path)) for path, _ in entries if path not in written}
    return sorted(path for path in paths if not path.is_relative_to(log.parent))


def used_files(paths: list[Path], folder: Path) -> Iterator[UsedFile]:
    """Those that two machines should agree on. `folder` is the caller's working folder."""
    entries = sorted(map(Path, filter(None, sys.path)), key=lambda entry: -len(entry.parts))
    for path in paths:
        home = next(filter(path.is_relative_to, entries), None)
        if path == home or path.is_relative_to(_TICKREEL):
            continue
        if home is not None and home.name in LIBRARY_FOLDERS:
            inner = path.relative_to(home)
            # A library's code differs between platforms, so its version is compared instead.
            if path.suffix not in _CODE and not inner.parts[0].endswith("-info"):
                yield UsedFile(inner.as_posix(), True, _digest(path))
        elif path.is_relative_to(sysconfig.get_path("stdlib")):
            continue
        elif not path.is_absolute() or path.is_relative_to(folder):
            yield UsedFile(str(path), False, _digest(path))
        elif home is not None:
            yield UsedFile(path.relative_to(home).as_posix(), True, _digest(path))
        elif path.suffix not in _CODE and not _is_the_machines(path):
            yield UsedFile(str(path), False, _digest(path))


def versions_here() -> dict[str, str]:
    """Of two copies of a package, the one that an import finds."""
    found = (each.metadata for each in reversed(list(distributions())))
    return {each["Name"]: each["Version"] for each in found}


def other_versions(paths: list[Path], wanted: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """The name and version of each package that has one of the files, and is not as `wanted`."""
    read = set(map(str, paths))
    for name, version in versions_here().items():
        if wanted.get(name, version) != version:
            files = next(iter(distributions(name=name))).files or ()
            if any(str(file.locate()) in read for file in files):
                yield name, version


def _source_of(path: Path) -> Path:
    try:
        return Path(importlib.util.source_from_cache(str(path))) if path.suffix == ".pyc" else path
    except ValueError:
        return path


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
