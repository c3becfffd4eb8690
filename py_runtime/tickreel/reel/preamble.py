"""Reads a reel's format from its first bytes, or says what else the file is."""

from tickreel.errors import Damaged, Unsupported
from tickreel.reel import frames
from tickreel.reel.archives import is_archive
from tickreel.reel.frames import FORMAT, MAGIC, PREAMBLE_SIZE

_A_SERIES = (
    "This is a series of takes, not one reel; unzip it, for example with "
    "`python -m zipfile -e FILE takes`, and choose a take's .reel file."
)


class CutShort(Unsupported):
    """The file ends before its baseline does, so there is nothing to replay."""

    def __init__(self) -> None:
        super().__init__(
            "The reel ends before its first tick; copy the whole file, or record it again."
        )


def version_in(start: bytes) -> int:
    """Raises Unsupported or Damaged unless this Tickreel can read what starts so."""
    if not start:
        raise Unsupported("The file is empty; check that the recording or the copy finished.")
    if len(start) < PREAMBLE_SIZE and frames.preamble(FORMAT).startswith(start):
        raise CutShort
    if not start.startswith(MAGIC):
        raise Unsupported(_not_a_reel(start))
    version = int.from_bytes(start[len(MAGIC) :], "big")
    if version > FORMAT:
        raise Unsupported(
            f"The reel has format {version} and this Tickreel reads up to format {FORMAT}; "
            "upgrade Tickreel to open it."
        )
    if version == 0:
        raise Damaged("the format version is wrong", len(MAGIC))
    return version


def _not_a_reel(start: bytes) -> str:
    if start.decode("utf-8-sig", "replace").lstrip().startswith(("{", "[")):
        return "This is a JSON file, such as a report, not a reel; choose the .reel file."
    if is_archive(start):  # what `open_contents` leaves packed
        return _A_SERIES
    if start.startswith((b"7z\xbc\xaf", b"Rar!", b"\xfd7zXZ", b"BZh", b"\x28\xb5\x2f\xfd")):
        return "This archive is neither zip nor gzip; unpack it and choose the .reel file."
    if start.startswith(b"version ht"):
        return "This is a Git LFS pointer, not a reel; fetch the file with `git lfs pull`."
    if b"REEL" in start:
        return "This reel was rewritten as text on its way here; copy it again as a binary file."
    return "This is not a reel; choose a .reel or .series file, or a zip or gzip file of one."
