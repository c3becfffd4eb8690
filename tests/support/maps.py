"""Writes small Tiled maps, with a sheet of our own."""

import json
import struct
import zlib
from pathlib import Path

SIDE = 8
# A tile's letter is its place here: grass, a rock that collides, a fence with a shape, and a plank.
LETTERS = " .rfp"
COLORS = [(0, 160, 0), (128, 128, 128), (160, 80, 0), (255, 200, 0)]


def sheet():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    row = b"\0" + b"".join(bytes(color) * SIDE for color in COLORS)
    head = struct.pack(">IIBBBBB", SIDE * len(COLORS), SIDE, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", head)
        + chunk(b"IDAT", zlib.compress(row * SIDE))
        + chunk(b"IEND", b"")
    )


def properties(**values):
    """A link is a tuple of the object's id."""
    kinds = {bool: "bool", int: "int", str: "string", tuple: "object"}
    return [
        {
            "name": name,
            "type": kinds[type(value)],
            "value": value[0] if isinstance(value, tuple) else value,
        }
        for name, value in values.items()
    ]


def tiles(*rows, name="ground", **rest):
    data = [LETTERS.index(letter) for row in rows for letter in row]
    return {
        "type": "tilelayer",
        "name": name,
        "width": len(rows[0]),
        "height": len(rows),
        "data": data,
        **rest,
    }


def thing(id, kind, x, y, name="", size=(1, 1), gid=None, **values):
    """It covers the tile at x, y."""
    made = {
        "id": id,
        "type": kind,
        "name": name,
        "x": x * SIDE,
        "y": y * SIDE,
        "properties": properties(**values),
    }
    made |= {"width": size[0] * SIDE, "height": size[1] * SIDE}
    return made if gid is None else {**made, "gid": gid, "y": (y + size[1]) * SIDE}


def things(*objects, name="things", **rest):
    return {"type": "objectgroup", "name": name, "objects": list(objects), **rest}


def write_map(path, *layers, **rest):
    shape = {"objects": [{"id": 1, "x": 0, "y": 0, "width": 4, "height": 4}], "type": "objectgroup"}
    tileset = {
        **{
            "firstgid": 1,
            "name": "sheet",
            "image": "sheet.png",
            "tilewidth": SIDE,
            "tileheight": SIDE,
        },
        "tiles": [
            {"id": 1, "properties": properties(collides=True)},
            {"id": 2, "objectgroup": shape},
        ],
    }
    size = {
        "width": layers[0]["width"],
        "height": layers[0]["height"],
        "tilewidth": SIDE,
        "tileheight": SIDE,
    }
    Path(path).with_name("sheet.png").write_bytes(sheet())
    data = {
        "type": "map",
        "orientation": "orthogonal",
        **size,
        "tilesets": [tileset],
        "layers": layers,
        **rest,
    }
    Path(path).write_text(json.dumps(data))
    return Path(path)
