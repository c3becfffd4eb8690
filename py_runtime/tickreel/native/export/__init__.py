"""Writes a reel in a format that other tools read."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from tickreel.errors import UsageError, WriteFailed
from tickreel.native.export.exported import Exported
from tickreel.native.export.page import write_film_page, write_page
from tickreel.native.export.records import write_records
from tickreel.native.export.tracks import write_tracks
from tickreel.native.packing.site import Additions
from tickreel.programs.classes import ProgramLike, describe_all
from tickreel.programs.finding import find_program
from tickreel.programs.loading import refuse_while_loading
from tickreel.reel.drafts import draft_for, publish
from tickreel.reel.reader import ReelFile

_FORMATS = {".html": "a page to send", ".jsonl": "every record", ".csv": "the actors' tracks"}


def export(
    reel: str | os.PathLike[str],
    out: str | os.PathLike[str],
    *,
    programs: Iterable[ProgramLike] = (),
    packages: Sequence[str] = (),
    data: Sequence[str | os.PathLike[str]] = (),
    native: bool = False,
    any_revision: bool = False,
    replace: bool = False,
) -> Exported:
    """Writes the format that the suffix of `out` names. If it fails, `out` stays as it was."""
    refuse_while_loading()
    target = Path(out).absolute()  # a program may go to another folder
    suffix = _suffix_of(target)
    if (packages or data) and (native or suffix != ".html"):
        raise UsageError("--with and --data only serve an .html file that replays in the browser.")
    data_paths = [Path(path).absolute() for path in data]
    with ReelFile(reel) as file, draft_for(target, file.path, replace=replace) as draft:
        try:
            if suffix == ".jsonl":
                exported = write_records(file, draft)
            else:
                program = find_program(
                    file.header, describe_all(programs), any_revision=any_revision
                )
                if suffix == ".csv":
                    exported = write_tracks(file, program, draft)
                elif native:
                    exported = write_film_page(file, program, draft, any_revision=any_revision)
                else:
                    added = Additions([program], packages, data_paths)
                    exported = write_page(file, added, draft, any_revision=any_revision)
            publish(draft, target, replace=replace)
        except OSError as error:
            message = f"Cannot write {target}: {error.strerror}."
            raise WriteFailed(message, str(target), error.errno) from None
    return exported


def _suffix_of(target: Path) -> str:
    suffix = target.suffix.lower()
    if suffix not in _FORMATS:
        choices = ", or ".join(f"{each} for {contents}" for each, contents in _FORMATS.items())
        raise UsageError(f"The suffix of {target.name} names no format; end it in {choices}.")
    return suffix
