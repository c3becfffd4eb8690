"""A series: the takes of one room in order, in one uncompressed zip file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

SUFFIX = ".series"
MANIFEST = "series.json"
FORMAT = 1

Presence = Literal["present", "removed", "unfinished"]


class Member(msgspec.Struct, frozen=True, kw_only=True):
    """One take as the manifest lists it.

    Only a take that is `present` has a `file`. A `recovered` one ended with its host.
    """

    name: str
    status: Presence
    first_tick: int
    last_tick: int
    recovered: bool = False
    file: str | None = None


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The list of a series' takes."""

    format: int
    name: str
    takes: list[Member]


def file_of_take(number: int) -> str:
    return f"take-{number:03}.reel"


def write_series(path: Path, name: str, takes: Sequence[tuple[Member, Path | None]]) -> None:
    """The reels are stored as they are, so that a reader can take each as a slice of the file."""
    import zipfile  # slow to import, and seldom needed

    members = [
        member if reel is None else msgspec.structs.replace(member, file=file_of_take(number))
        for number, (member, reel) in enumerate(takes, start=1)
    ]
    with zipfile.ZipFile(path, "w") as archive:
        manifest = Manifest(format=FORMAT, name=name, takes=members)
        archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        for member, (_, reel) in zip(members, takes, strict=True):
            if reel is not None:
                archive.write(reel, member.file)
