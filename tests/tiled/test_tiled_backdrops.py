"""A backdrop in a world file, which anyone may have edited."""

import base64
import io
import json
import struct
import subprocess
import sys
import zlib
from array import array

import msgspec
import pygame
import pytest
from tiled_maps import YARD, png

from tickreel.sim.authored import Invalid, convert, read_json
from tickreel.tiled import Backdrop, load
from tickreel.tiled.backdrop import pack_cells
from tickreel.tiled.raster import raster_size

CELL = pack_cells(array("H", [1]))
GRID = {"kind": "tiles", "columns": 1, "rows": 1, "palette": [{}], "cells": CELL}
IMAGES = {
    "small": png(4, 4),
    "vector": b"<svg/>",
    "large": png(1, 1, stated=(8192, 8192)),
    "huge": png(1, 1, stated=(9000, 9000)),
}


def pieces(*listed):
    return [{"kind": "pieces", "pieces": list(listed)}]


def test_a_backdrop_comes_back_from_json():
    yard = load(YARD / "yard.tmx")
    text = json.dumps(msgspec.to_builtins(yard.backdrop()))
    backdrop = convert(read_json(text, max_bytes=10_000), Backdrop)
    backdrop.check(yard.images)
    assert backdrop == yard.backdrop()
    assert backdrop.image_names() == set(yard.images)


@pytest.mark.parametrize(
    ("layers", "path", "words"),
    [
        ([{**GRID, "cells": "?é"}], "layers[0].cells", "base64"),
        ([{**GRID, "columns": 2}], "layers[0].cells", "2 cells"),
        ([{**GRID, "palette": []}], "layers[0].cells", "palette has 0"),
        (
            [{**GRID, "cells": base64.b64encode(zlib.compress(bytes(10**6))).decode()}],
            "layers[0].cells",
            "1 cells",
        ),
        ([{**GRID, "columns": 4097}], "layers[0].columns", ""),
        ([{**GRID, "columns": 4096, "rows": 4096}] * 3, "layers", "cells"),
        ([GRID] * 1001, "layers", "1,001 layers"),
        (pieces({"image": "gone"}), "layers[0].pieces[0].image", "no image"),
        (pieces({"image": "vector"}), "layers[0].pieces[0].image", "not a PNG"),
        (pieces({"image": "huge"}), "layers[0].pieces[0].image", "9,000 x 9,000"),
        (pieces({"image": "small", "area": [2, 0, 3, 1]}), "layers[0].pieces[0].area", "4 x 4"),
        (pieces({"transparent": "#ff00ff\n"}), "layers[0].pieces[0].transparent", ""),
        (pieces({"opacity": 2}), "layers[0].pieces[0].opacity", ""),
        (pieces({"left": float("nan")}), "layers[0].pieces[0].left", ""),
        (
            pieces(*[{"image": "large", "transparent": f"#00000{n}"} for n in range(3)]),
            "layers",
            "pixels",
        ),
    ],
)
def test_what_could_not_be_painted_is_refused(layers, path, words):
    with pytest.raises(Invalid, match=words or None) as raised:
        convert({"layers": layers}, Backdrop).check(IMAGES)
    assert raised.value.path == path


def saved(suffix):
    file = io.BytesIO()
    pygame.image.save(pygame.Surface((5, 3)), file, suffix)
    return file.getvalue()


def webp(form, header):
    return b"RIFF\0\0\0\0WEBP" + form + bytes(4) + header


@pytest.mark.parametrize(
    "data",
    [
        *map(saved, ["png", "jpg", "bmp"]),
        b"GIF89a" + struct.pack("<HH", 5, 3),
        webp(b"VP8 ", b"\0\0\0\x9d\x01\x2a" + struct.pack("<HH", 5, 3)),
        webp(b"VP8L", b"\x2f" + struct.pack("<I", 4 | 2 << 14)),
        webp(b"VP8X", bytes(4) + b"\4\0\0\2\0\0"),
    ],
    ids=["png", "jpeg", "bmp", "gif", "lossy webp", "lossless webp", "extended webp"],
)
def test_rasters_are_known_by_content(data):
    assert raster_size(data) == (5, 3)
    assert raster_size(data[:9]) is None


@pytest.mark.parametrize(
    "data", [b"", b"<svg/>", b"BMW is not the start of a bitmap", saved("tga")]
)
def test_other_files_are_not_rasters(data):
    assert raster_size(data) is None


def test_painting_does_not_import_the_reader():
    code = "import sys; from tickreel.tiled import Backdrop; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tickreel.tiled.backdrop" in modules
    assert "tickreel.tiled.files" not in modules
