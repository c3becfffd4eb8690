"""What a reel calls a file, so that another machine finds it and learns nothing of this one.

A name starts at a well-known place, as in `app/save.json` or `home/.snake/scores`. Replay only
looks names up, and never makes a path of one.
"""

import hashlib
import os
import re
import sys
from pathlib import Path, PurePath

from tickreel.outside.callers import LIBRARY_FOLDERS

ALIASES = "|"  # between the names of a file for which several places are the same folder
SIZE = "size of "  # before the name of a file whose contents the run never saw
_LEVELS_UP = 3
_ELSEWHERE = "root"
_CODE = {".py", ".pyw", ".pyc", ".pyo", ".pyz", ".pth", ".egg", ".whl", ".so", ".pyd", ".dll"}
_CODE |= {".dylib", ".exe", ".sh", ".bat"}
STANDARD = str(Path(os.__file__).parent)
TICKREEL = str(Path(__file__).parents[2])


def user_folders() -> dict[str, Path]:
    """Where each platform has a user's data, under names that are the same on all."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 - it does not raise without a home
    found = {"home": home, "documents": home / "Documents"}
    usual = {"data": ".local/share", "config": ".config", "state": ".local/state"}
    for name, folder in {**usual, "cache": ".cache"}.items():
        if sys.platform == "win32":
            given = os.environ.get("APPDATA" if name in ("data", "config") else "LOCALAPPDATA")
        elif sys.platform == "darwin" and name == "data":
            given = str(home / "Library/Application Support")
        else:
            given = os.environ.get(f"XDG_{name.upper()}_HOME")
        found[name] = Path(given or home / folder)
    return found


def temporary_folder() -> Path:
    """Unlike `tempfile.gettempdir`, it tries no write."""
    given = (os.environ.get(name) for name in ("TMPDIR", "TEMP", "TMP"))
    return Path(next((each for each in given if each and Path(each).is_dir()), "/tmp"))


class Names:
    """The places of this machine, as they are when the app starts."""

    def __init__(self, app_folder: Path) -> None:
        above = list(app_folder.parents)[:_LEVELS_UP]
        places = {
            "app": app_folder,
            "work": Path.cwd(),
            **user_folders(),
            "temp": temporary_folder(),
            **{f"up{level}": folder for level, folder in enumerate(above, 1)},
        }
        self._places = {name: PurePath(os.path.realpath(path)) for name, path in places.items()}
        user = os.environ.get("USER") or os.environ.get("USERNAME") or ""
        users = "|".join(re.escape(each) for each in (self._places["home"].name, user) if each)
        self._user = re.compile(rf"(?<![^\W_])({users or '(?!)'})(?![^\W_])", re.IGNORECASE)

    def stored(self, path: str) -> str:
        """From the nearest place. Only a hash is left of a name that could tell of the user."""
        ways = self._ways(path)
        nearest = min(len(parts) for _, parts in ways)
        is_known = _ELSEWHERE not in (place for place, parts in ways if len(parts) == nearest)
        names = []
        for place, parts in ways:
            if len(parts) == nearest:
                name, anonymous = self._spellings(place, parts)
                names += [anonymous] * is_known + [_hashed(name)] * (
                    name != anonymous or not is_known
                )
        return ALIASES.join(names)

    def candidates(self, path: str) -> list[str]:
        """All that a recording may have called this path, the likeliest first."""
        ways = sorted(self._ways(path), key=lambda way: len(way[1]))
        spellings = [self._spellings(place, parts) for place, parts in ways]
        return [each for name, other in spellings for each in (name, other, _hashed(name))]

    def way_down(self, path: str) -> list[str]:
        """The nearest place, each folder below it, and the path itself."""
        depth = min(len(parts) for _, parts in self._ways(path))
        return [*map(str, reversed(list(PurePath(path).parents)[:depth])), path]

    def anonymous(self, name: str) -> str:
        return self._user.sub("{user}", name)

    def is_place(self, path: str) -> bool:
        return any(not parts for _, parts in self._ways(path))

    def is_in(self, place: str, path: str) -> bool:
        return is_within(path, str(self._places[place]))

    def _ways(self, path: str) -> list[tuple[str, tuple[str, ...]]]:
        parts = PurePath(path).parts
        ways = [
            (name, parts[len(place.parts) :])
            for name, place in self._places.items()
            if parts[: len(place.parts)] == place.parts
        ]
        return [*ways, (_ELSEWHERE, parts[1:])]

    def _spellings(self, place: str, parts: tuple[str, ...]) -> tuple[str, str]:
        parts = tuple(os.fsencode(part).decode(errors="replace") for part in parts)
        anonymous = map(self.anonymous, parts)
        return "/".join([place, *parts]), "/".join([place, *anonymous])


def _hashed(name: str) -> str:
    return "#" + hashlib.blake2b(name.encode(), digest_size=6).hexdigest()


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def is_below_any(path: str, folders: set[str]) -> bool:
    """Also if it is one of them."""
    while path and folders:
        if path in folders:
            return True
        path = path.rpartition(os.sep)[0]
    return False


def is_code(path: str) -> bool:
    """A reel neither holds nor hides such a file."""
    return PurePath(path).suffix.lower() in _CODE


def is_installed(path: str) -> bool:
    """Whether it belongs to Python, Tickreel or a library."""
    is_library = not LIBRARY_FOLDERS.isdisjoint(path.split(os.sep))  # noqa: PTH206
    return is_library or is_within(path, STANDARD) or is_within(path, TICKREEL)


def is_device(path: str) -> bool:
    is_special = path.startswith(("/dev/", "/proc/", "/sys/", "\\\\.\\"))
    return is_special and not path.startswith("/dev/shm/")
