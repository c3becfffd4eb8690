"""The packages that are installed in this Python, and wheels made from their files."""

import functools
import importlib.metadata
import importlib.util
import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from tickreel.native.folders import own_files
from tickreel.programs.source import LIBRARY_FOLDERS

_COMPILED = re.compile(r"\.(so(\.\d+)*|pyd|dylib|dll)$")
_UNUSED_SUFFIXES = (".pyc", ".pyi", ".pth")
# These tell of this machine, or are written anew.
_INSTALLER_FILES = {"RECORD", "WHEEL", "INSTALLER", "REQUESTED", "direct_url.json"}


class InstalledPackage:
    """One of them. Nothing here imports it.

    `is_local` says that it came from a folder, file or repository, and not from an index.
    """

    def __init__(self, distribution: importlib.metadata.Distribution) -> None:
        self._distribution = distribution
        metadata = distribution.metadata
        self.name: str = canonicalize_name(metadata["Name"])
        self.version = Version(metadata["Version"])
        self.requires: list[str] = metadata.get_all("Requires-Dist") or []
        origin = json.loads(distribution.read_text("direct_url.json") or "{}")
        self.is_local = bool(origin)
        self.editable_folder: Path | None = None
        if origin.get("dir_info", {}).get("editable"):
            self.editable_folder = Path(url2pathname(urlsplit(origin["url"]).path)).resolve()

    @functools.cached_property
    def modules(self) -> set[str]:
        """Its top-level modules, as far as its metadata tells."""
        names = set((self._distribution.read_text("top_level.txt") or "").split())
        if self.editable_folder is not None:
            names.add(self.name.replace("-", "_"))
            return {name for name in names if self.holds_editable(name)}
        code = [name for name in self._listed if name.endswith(".py") or _COMPILED.search(name)]
        names = {re.split(r"[/.]", name)[0] for name in code} or names
        return set(filter(str.isidentifier, names))

    def holds_editable(self, module: str) -> bool:
        folder = self.editable_folder
        return folder is not None and any(
            place.is_relative_to(folder) and place.parent.name not in LIBRARY_FOLDERS
            for place in places_of(module)
        )

    def pure_files(self, imported: Collection[str]) -> dict[str, Path] | None:
        """Its files by their names in a wheel. None if it has compiled code, or lists no files."""
        files = dict(self._files(imported))
        is_whole = all(file.is_file() for name, file in files.items() if name.endswith(".py"))
        if not is_whole or any(map(_COMPILED.search, files)):
            return None
        files = {name: file for name, file in files.items() if file.is_file()}
        has_metadata = any(name.endswith(".dist-info/METADATA") for name in files)
        return files if has_metadata else None

    def _files(self, imported: Collection[str]) -> Iterator[tuple[str, Path]]:
        for name in self._listed:
            if self.editable_folder is None or ".dist-info/" in name:
                yield name, self._distribution.locate_file(name)  # type: ignore[misc]
        if self.editable_folder is None:
            return
        for module in self.modules | set(filter(self.holds_editable, imported)):
            for place in places_of(module):
                for file in own_files(place) if place.is_dir() else [place]:
                    inner = file.relative_to(place).parts
                    name = "/".join([module if inner else module + place.suffix, *inner])
                    if _is_needed(PurePosixPath(name)):
                        yield name, file

    @functools.cached_property
    def _listed(self) -> list[str]:
        return [str(path) for path in self._distribution.files or () if _is_needed(path)]


class InstalledPackages:
    """All of them, each looked up once."""

    def __init__(self) -> None:
        self._by_name: dict[str, InstalledPackage | None] = {}

    def named(self, name: str) -> InstalledPackage | None:
        """`name` may be any text."""
        name = canonicalize_name(name)
        if name not in self._by_name:
            self._by_name[name] = _look_up(name) if re.fullmatch(r"[a-z0-9-]+", name) else None
        return self._by_name[name]

    def providing(self, module: str) -> list[InstalledPackage]:
        """Those that have this top-level module. A namespace package may be in several."""
        places = places_of(module)
        is_namespace = all(each.is_dir() and not (each / "__init__.py").exists() for each in places)
        namesake = self.named(module)
        if namesake is not None and module in namesake.modules and not is_namespace:
            return [namesake]
        found = [each for each in self._all if module in each.modules]
        editable = [each for each in self._all if each.holds_editable(module)]
        return found or sorted(editable, key=lambda each: len(str(each.editable_folder)))[-1:]

    @functools.cached_property
    def _all(self) -> list[InstalledPackage]:
        names = {each.metadata["Name"] or "" for each in importlib.metadata.distributions()}
        return list(dict.fromkeys(filter(None, map(self.named, sorted(names)))))


def places_of(module: str) -> list[Path]:
    """The folders or the file of a top-level module, which is not imported."""
    try:
        spec = importlib.util.find_spec(module)
    except (ImportError, ValueError):
        return []
    if spec is None:
        return []
    files = [spec.origin] if spec.has_location and spec.origin else []
    return [Path(place).resolve() for place in spec.submodule_search_locations or files]


def _look_up(name: str) -> InstalledPackage | None:
    try:
        return InstalledPackage(importlib.metadata.distribution(name))
    except (importlib.metadata.PackageNotFoundError, InvalidVersion):
        return None


def _is_needed(path: PurePosixPath) -> bool:
    """As in Pyodide's own distribution, a package goes without its tests."""
    if path.parts[0].endswith(".dist-info"):
        return path.name not in _INSTALLER_FILES
    is_outside = path.parts[0] == ".." or path.is_absolute()
    return not (is_outside or "tests" in path.parts[:-1] or path.suffix in _UNUSED_SUFFIXES)
