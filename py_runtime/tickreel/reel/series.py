"""A series: the takes of one room in order, in one uncompressed zip file."""

import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import msgspec

SUFFIX = ".series"
MANIFEST = "series.json"


class Member(msgspec.Struct, frozen=True, kw_only=True):
    """Only a take that is `present` has a `file`. A `recovered` one ended with its host."""

    name: str
    status: Literal["present", "removed", "unfinished"]
    first_tick: int
    last_tick: int
    recovered: bool = False
    file: str | None = None


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int
    name: str
    takes: list[Member]


def write_series(path: Path, name: str, takes: Sequence[tuple[Member, Path | None]]) -> None:
    """The reels are stored as they are, so that a reader can take each as a slice of the file."""
    members = [
        member if reel is None else msgspec.structs.replace(member, file=f"take-{number:03}.reel")
        for number, (member, reel) in enumerate(takes, start=1)
    ]
    with zipfile.ZipFile(path, "w") as archive:
        manifest = Manifest(format=1, name=name, takes=members)
        archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest)))
        for member, (_, reel) in zip(members, takes, strict=True):
            if reel is not None:
                archive.write(reel, member.file)
