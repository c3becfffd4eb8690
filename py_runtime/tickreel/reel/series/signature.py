"""Tells a series from other files by its first bytes."""

import struct
from pathlib import Path

from tickreel.reel.series import MANIFEST

ZIP_MAGIC = b"PK\x03\x04"
# What stands before each member of a zip file: the magic, and the sizes of its name and extras.
ENTRY_HEAD = struct.Struct("<4s22xHH")
OPENING_SIZE = ENTRY_HEAD.size + len(MANIFEST)


def opening_of(path: Path) -> bytes:
    """Nothing for what cannot be read, since opening it as a reel says why."""
    try:
        if not path.is_file():
            return b""
        with path.open("rb") as file:
            return file.read(OPENING_SIZE)
    except (OSError, ValueError):
        return b""


def starts_with_manifest(opening: bytes) -> bool:
    """True of a series as it was written, even of one whose end is lost."""
    return opening.startswith(ZIP_MAGIC) and opening[ENTRY_HEAD.size :] == MANIFEST.encode()
