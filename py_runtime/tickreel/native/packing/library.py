"""A folder of reels as the page gets it: a name for each reel, and the listing of all."""

import contextlib
import itertools
import os
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from msgspec import Struct

from tickreel.errors import TickreelError
from tickreel.native.folders import reachable_files
from tickreel.reel.archives import holds_reels
from tickreel.reel.reader import ReelFile

REEL_FOLDER = "reels"
LISTING_FILE = f"{REEL_FOLDER}/library.json"
_MARK = b'<meta name="tickreel-library" content="%s">' % LISTING_FILE.encode()


class ListedReel(Struct):
    """A reel by its path below `REEL_FOLDER`. Its `stamp` changes when the file does.

    If it `has_row`, the site holds the row that its publisher's Python made, as `NAME.json`.
    """

    name: str
    size: int
    stamp: str
    program: str | None = None
    ticks: int | None = None
    has_row: bool = False


class Listing(Struct):
    """A library. One that `is_local` is a folder on this machine, which may change."""

    title: str
    reels: list[ListedReel]
    is_local: bool = False


def reels_within(source: Path) -> dict[str, Path]:
    """A folder's reels at any depth, or one reel, each under a name that an address can hold."""
    folder = source.parent if source.is_file() else source
    found = filter(holds_reels, [source] if source.is_file() else reachable_files(source))
    named: dict[str, Path] = {}
    taken: set[str] = set()
    for file in sorted(file for file in found if os.path.isfile(file)):  # noqa: PTH113 - never raises
        path = PurePosixPath(_readable(file.relative_to(folder).as_posix()))
        others = (path.with_name(f"({count}) {path.name}") for count in itertools.count(2))
        name = next(str(x) for x in itertools.chain([path], others) if str(x) not in taken)
        taken.add(name)
        named[name] = file
    return named


def reels_at(path: Path | None) -> list[Path]:
    """A folder's reels, or else the file itself."""
    if path is None:
        return []
    return list(reels_within(path).values()) if path.is_dir() else [path]


def title_of(folder: Path) -> str:
    return _readable(folder.resolve().name) or "Reels"


def with_library(page: Path, folder: Path) -> Path:
    """Writes a copy of the site's page into `folder`. That one starts with the library."""
    marked = folder / page.name
    marked.write_bytes(page.read_bytes().replace(b"<title>", _MARK + b"<title>", 1))
    return marked


class ReelLister:
    """The reader of each reel's line in a listing. It reads only files that have changed."""

    def __init__(self) -> None:
        self._known: dict[str, ListedReel] = {}

    def describe(self, reels: Mapping[str, Path]) -> list[ListedReel]:
        known, self._known = self._known, {}
        for name, file in reels.items():
            with contextlib.suppress(FileNotFoundError):  # it was removed just now
                status = file.stat()
                stamp, listed = f"{status.st_size}-{status.st_mtime_ns}", known.get(name)
                if listed is None or listed.stamp != stamp:
                    listed = described(ListedReel(name, status.st_size, stamp), file)
                self._known[name] = listed
        return list(self._known.values())


def described(listed: ListedReel, file: Path) -> ListedReel:
    # The verification tells of a series, and of what is wrong.
    with contextlib.suppress(TickreelError, OSError), ReelFile(file) as reel:
        listed.program = reel.header.program
        listed.ticks = reel.last_tick - reel.baseline.tick
    return listed


def _readable(name: str) -> str:
    """Bytes that are no UTF-8 cannot go into JSON, and servers take a backslash for a slash."""
    return name.encode(errors="replace").decode().replace("\\", "_")
