"""For `tickreel site --reels`: puts reels and their listing into a site."""

import contextlib
import shutil
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

import msgspec

from tickreel.backend.library.rows import send_row
from tickreel.backend.messages import StudioReply
from tickreel.errors import Damaged, TickreelError, Unsupported, UsageError
from tickreel.native.packing.library import (
    LISTING_FILE,
    REEL_FOLDER,
    ListedReel,
    Listing,
    described,
    reels_within,
    title_of,
)
from tickreel.native.packing.publishing import Uncheckable, check_file
from tickreel.native.packing.trial import silence
from tickreel.native.process import run_in_child
from tickreel.programs.loading import load_programs
from tickreel.reel.archives import unpack
from tickreel.reel.file_hash import file_hash
from tickreel.sim.crashes import without_source_lines
from tickreel.sim.credentials import Credentials
from tickreel.sim.values.text import counted

_NAMES_SHOWN = 5
_WHAT_TO_GIVE = "give --reels a reel or a folder of them"


class SiteLibrary:
    """A reel or a folder of reels, on their way into the site at `target`."""

    def __init__(self, source: Path, target: Path) -> None:
        if not source.exists():
            raise UsageError(f"{source} does not exist; {_WHAT_TO_GIVE}.")
        site = target.resolve()
        if source.resolve().is_relative_to(site):
            raise UsageError(f"{source} is within the site; keep the reels outside of {target}.")
        found = reels_within(source).items()
        self._originals = {x: file for x, file in found if not file.resolve().is_relative_to(site)}
        if not self._originals:
            raise UsageError(f"{source} holds no reel and no series; {_WHAT_TO_GIVE}.")
        self._title = title_of(source)
        self.copies: dict[str, Path] = {}
        self.notes: list[str] = []

    @property
    def paths(self) -> list[str]:
        """Those that it takes within the site."""
        return [LISTING_FILE, *(f"{REEL_FOLDER}/{name}" for name in self._originals)]

    def copy_into(self, draft: Path) -> None:
        """It checks the copies for credentials, since an original may still be growing."""
        unreadable = []
        for name, original in self._originals.items():
            copy = draft / REEL_FOLDER / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            try:
                _copy_reel(original, copy)
                check_file(copy, str(original), Credentials())
            except (Uncheckable, Damaged, Unsupported):
                copy.unlink(missing_ok=True)
                unreadable.append(name)
            else:
                self.copies[name] = copy
        if unreadable:
            self.notes.append(_note_on(unreadable))

    def write_listing(self, draft: Path, specs: Sequence[str], films: Collection[str]) -> None:
        """A reel that has one of the `films` gets this Python's row too."""
        listing = Listing(self._title, [])
        for name, copy in self.copies.items():
            listed = described(ListedReel(name, copy.stat().st_size, file_hash(copy)), copy)
            if listed.stamp in films:
                with contextlib.suppress(TickreelError):  # the browser's row then stands
                    row = run_in_child(partial(_local_row, specs, copy, name))
                    Path(f"{copy}.json").write_bytes(row)
                    listed.has_row = True
            listing.reels.append(listed)
        (draft / LISTING_FILE).write_bytes(msgspec.json.encode(listing))


def published_files(site: Path) -> set[Path]:
    """Those of the site's library that are still as it wrote them."""
    try:
        listing = msgspec.json.decode((site / LISTING_FILE).read_bytes(), type=Listing)
    except (OSError, msgspec.DecodeError):
        return set()
    folder, files = site / REEL_FOLDER, {site / LISTING_FILE}
    for listed in listing.reels:
        file = folder / listed.name
        if file.is_file() and file.resolve().is_relative_to(folder.resolve()):
            files.update([file] if file_hash(file) == listed.stamp else [])
            files.update([Path(f"{file}.json")] if listed.has_row else [])
    return files


def _copy_reel(original: Path, copy: Path) -> None:
    """Of a zip file only the reel goes out, and none of the files beside it."""
    with original.open("rb") as file:
        inner = unpack(file) if original.suffix.lower() == ".zip" else None
    if inner is None:
        shutil.copyfile(original, copy)
    else:
        copy.write_bytes(inner)


def _note_on(names: Sequence[str]) -> str:
    shown = ", ".join([*names[:_NAMES_SHOWN], *["…"] * (len(names) > _NAMES_SHOWN)])
    return (
        f"Left out {counted(len(names), 'file')} that cannot be checked for credentials: {shown}. "
        "`tickreel verify` says what is wrong."
    )


def _local_row(specs: Sequence[str], reel: Path, name: str) -> bytes:
    silence()
    rows: list[StudioReply] = []
    with without_source_lines():  # the site may not hold the source
        send_row(reel, name, load_programs(specs, [reel]), lambda row, _: rows.append(row))
    return msgspec.json.encode(rows[-1])
