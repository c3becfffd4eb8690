"""Pictures as rows of palette letters: reading, combining and turning them into sprites."""

import re
import struct
import zlib
from functools import cache

from tickreel.drawing.sprites import Sprite
from tickreel.room.art.palette import FINISH_ACCENTS, RAMPS, Accent

Picture = tuple[str, ...]
TILE = 16

_LETTERS = "".join(RAMPS) + "1234567"
_INDEXES = bytes.maketrans(_LETTERS.encode(), bytes(range(len(_LETTERS))))
_PAINTED = re.compile(r"[^.]+")
_UNLINED = ".'-*567"


def filled(letter: str, width: int = TILE, height: int = TILE) -> Picture:
    return (letter * width,) * height


@cache
def read_sheet(sheet: str) -> dict[str, Picture]:
    """A sheet has bands of pictures side by side, each band below a line of their names."""
    pictures: dict[str, Picture] = {}
    for band in sheet.strip().split("\n\n"):
        columns = zip(*(line.split() for line in band.splitlines()), strict=True)
        pictures.update((column[0], column[1:]) for column in columns)
    return pictures


def overlay(base: Picture, top: Picture, x: int = 0, y: int = 0) -> Picture:
    """Lays `top`, which must fit, on `base`. Translucent letters replace rather than blend."""
    rows = list(base)
    for index, row in enumerate(top, start=y):
        for run in _PAINTED.finditer(row):
            rows[index] = rows[index][: x + run.start()] + run[0] + rows[index][x + run.end() :]
    return tuple(rows)


def recolor(picture: Picture, old: str, new: str) -> Picture:
    table = str.maketrans(old, new)
    return tuple(row.translate(table) for row in picture)


def outline(picture: Picture) -> Picture:
    """Adds a soft dark line around all that is solid. Light and faint shade get none."""
    rows = [list(row) for row in picture]
    for y, row in enumerate(picture):
        for x, letter in enumerate(row):
            if letter in _UNLINED:
                continue
            for u, v in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if 0 <= v < len(rows) and 0 <= u < len(row) and rows[v][u] in ".-":
                    rows[v][u] = "*"
    return tuple("".join(row) for row in rows)


def to_sprite(picture: Picture, accent: Accent = FINISH_ACCENTS["plain"]) -> Sprite:
    return Sprite(png([row.encode().translate(_INDEXES) for row in picture], _colors(accent)))


def png(rows: list[bytes], colors: bytes) -> bytes:
    """An indexed PNG. `colors` holds red, green, blue and alpha for each index."""
    opaque = bytearray(colors)
    del opaque[3::4]
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 3, 0, 0, 0),
        b"PLTE" + opaque,
        b"tRNS" + colors[3::4],
        b"IDAT" + zlib.compress(b"\0" + b"\0".join(rows)),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


@cache
def _colors(accent: Accent) -> bytes:
    fixed = [color for ramp in RAMPS.values() for color in ramp]
    colors = [*fixed, *accent, *accent[1:]]
    return bytes.fromhex("".join(color[1:].ljust(8, "f") for color in colors))
