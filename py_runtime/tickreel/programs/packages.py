"""The versions of the installed packages behind imported modules.

It reads the `.dist-info` folders beside a module. `importlib.metadata` would read those of every
installed package, which takes longer than the rest of starting a recording.
"""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from tickreel.programs.source import LIBRARY_FOLDERS

_INFO = ".dist-info"
_REQUIREMENT = re.compile(rb"^Requires-Dist: *([\w.-]+)(?!.*extra *==)", re.MULTILINE)
_SEPARATORS = re.compile(r"[-_.]+")
_TOP_NAME = re.compile(rb"^(\w+)(?:/|\.py,|\.[\w.-]*(?:so|pyd),)", re.MULTILINE)


class Packages:
    """The installed packages as they are now. Each folder is listed once.

    `root` is the program's own folder, in which only a `site-packages` holds packages.
    """

    def __init__(self, root: Path | None) -> None:
        self._root = root
        self._folders: dict[Path, dict[str, Path]] = {}
        self._top_names: dict[Path, set[str]] = {}

    def versions(self, modules: Iterable[str]) -> dict[str, str]:
        """Of the packages that hold these top-level modules, and of those that they require.

        A package counts only once it is imported.
        """
        found: dict[str, str] = {}
        waiting = [info for module in sorted(modules) for info in self._providers(module)]
        while waiting:
            info = waiting.pop()
            name, version = _name_and_version(info)
            if name not in found:
                found[name] = version
                waiting += filter(self._is_imported, self._requirements(info))
        return dict(sorted(found.items()))

    def top_name_of(self, file: Path) -> str | None:
        """The top-level module, if the file lies in a folder that packages are installed in."""
        for folder in file.parents:
            if self._installed_in(folder):
                return file.relative_to(folder).parts[0].partition(".")[0]
        return None

    def _providers(self, module: str) -> list[Path]:
        loaded = sys.modules.get(module)
        if module in sys.stdlib_module_names or not issubclass(type(loaded), ModuleType):
            return []
        # Not getattr, which would wake a module that loads lazily.
        names = object.__getattribute__(loaded, "__dict__")
        places = names.get("__path__") or filter(None, [names.get("__file__")])
        found: list[Path] = []
        for place in places:
            installed = self._installed_in(Path(place).parent)
            if info := installed.get(_normalized(module)):
                found.append(info)
            else:  # such as pygame, which is in pygame-ce
                found += [info for info in installed.values() if module in self._tops_of(info)]
        return found

    def _installed_in(self, folder: Path) -> dict[str, Path]:
        if folder not in self._folders:
            is_own = self._root is not None and folder.is_relative_to(self._root)
            is_searched = folder.name in LIBRARY_FOLDERS or not is_own
            is_searched &= str(folder) in sys.path and os.access(folder, os.R_OK)
            infos = sorted(folder.glob("*" + _INFO), key=str) if is_searched else ()
            self._folders[folder] = {_name_and_version(info)[0]: info for info in infos}
        return self._folders[folder]

    def _requirements(self, info: Path) -> Iterable[Path]:
        folders = [info.parent, *(Path(str(each)) for each in sys.path)]
        for name in _REQUIREMENT.findall(_read(info / "METADATA").partition(b"\n\n")[0]):
            found = (self._installed_in(each).get(_normalized(name.decode())) for each in folders)
            if required := next(filter(None, found), None):
                yield required

    def _is_imported(self, info: Path) -> bool:
        name = _name_and_version(info)[0].replace("-", "_")
        return name in sys.modules or any(top in sys.modules for top in self._tops_of(info))

    def _tops_of(self, info: Path) -> set[str]:
        if info not in self._top_names:
            names = _read(info / "top_level.txt").split()
            names = names or _TOP_NAME.findall(_read(info / "RECORD"))
            self._top_names[info] = {name.decode(errors="replace") for name in set(names)}
        return self._top_names[info]


def _name_and_version(info: Path) -> tuple[str, str]:
    name, _, version = info.name.removesuffix(_INFO).rpartition("-")
    return _normalized(name), version


def _normalized(name: str) -> str:
    return _SEPARATORS.sub("-", name).lower()


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError:
        return b""
