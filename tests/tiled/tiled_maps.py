"""Small maps and images, made on the spot."""

import json
import struct
import zlib
from pathlib import Path

from tickreel.drawing.scene import Scene, paint

YARD = Path(__file__).with_name("yard")
FLIP_X, FLIP_Y, TRANSPOSE, HEX_TURN = 1 << 31, 1 << 30, 1 << 29, 1 << 28
SHEET = {"firstgid": 1, "name": "sheet", "image": "sheet.png", "tilewidth": 8, "tileheight": 8}


def png(width, height, color=lambda x, y: (40, 120, 60), stated=None):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + zlib.crc32(kind + data).to_bytes(4)

    rows = (b"".join(bytes(color(x, y)) for x in range(width)) for y in range(height))
    header = struct.pack(">IIBBBBB", *(stated or (width, height)), 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    chunks = [chunk(b"IHDR", header), chunk(b"IDAT", pixels), chunk(b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunks)


def tiles(data=(1, 2, 3, 4), **fields):
    return {"type": "tilelayer", "name": "ground", "data": data, **fields}


def objects(*listed, **fields):
    return {"type": "objectgroup", "name": "things", "objects": listed, **fields}


def group(*layers, **fields):
    return {"type": "group", "layers": layers, **fields}


def chunks(*listed):
    """A layer of an infinite map, from (x, y, four gids) for each chunk."""
    parts = [{"x": x, "y": y, "width": 2, "height": 2, "data": data} for x, y, data in listed]
    return {"type": "tilelayer", "chunks": parts}


def properties(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content) if isinstance(content, dict) else content
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def tmj(folder, *layers, sheet=None, **fields):
    """Two by two cells of 8 pixels, with a sheet of four tiles."""
    write(folder / "sheet.png", png(16, 16))
    size = {"width": 2, "height": 2, "tilewidth": 8, "tileheight": 8}
    content = {"tilesets": [{**SHEET, **(sheet or {})}], "layers": layers}
    return write(folder / "map.tmj", {"type": "map", **size, **content, **fields})


def tmx(folder, body, prolog=""):
    """The same in XML, as old versions of Tiled wrote it."""
    write(folder / "sheet.png", png(16, 16))
    return write(
        folder / "map.tmx",
        f"""{prolog}<map orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8">
        <tileset firstgid="1" name="sheet" tilewidth="8" tileheight="8">
        <image source="sheet.png"/></tileset>{body}</map>""",
    )


def strokes(drawer):
    return [item for part in paint(Scene(), drawer.draw) for item in part.backdrops.get("main", [])]


def box(item):
    fields = item if isinstance(item, dict) else {side: getattr(item, side) for side in _SIDES}
    return tuple(fields[side] for side in _SIDES)


_SIDES = ("left", "top", "width", "height")
