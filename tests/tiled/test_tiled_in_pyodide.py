"""A program's `draw` loads its map in the page too."""

import base64
import json
import shutil
import struct
import subprocess
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace
from test_tiled_formats import GIDS, PACKERS
from tiled_maps import YARD, strokes, tiles, tmj

from tickreel.native.packing.site import built_site
from tickreel.tiled import load
from tickreel.tiled.backdrop import Backdrop, Grid

pytestmark = pytest.mark.slow

# The runner calls `travels.run_in_pyodide` in the folder that it is given.
SURVEY = """
import json
from pathlib import Path

import msgspec

from tickreel.drawing.scene import Scene, paint
from tickreel.tiled import load
from tickreel.tiled.backdrop import Backdrop, Grid


def run_in_pyodide(folder):
    found = {}
    for path in Path(folder).glob("*/*.tm[xj]"):
        loaded = load(path)
        painted = paint(Scene(), loaded.draw)[1].backdrops["main"]
        stored = msgspec.to_builtins(loaded.backdrop())
        found[str(path.relative_to(folder))] = [stored, len(painted)]
    Path(folder, "survey.json").write_text(json.dumps(found))
"""


def unpacked(stored):
    """Two builds of zlib need not write the same bytes."""
    backdrop = msgspec.convert(stored, Backdrop)
    return [
        replace(layer, cells=list(layer.numbers())) if isinstance(layer, Grid) else layer
        for layer in backdrop.layers
    ]


def test_maps_in_every_format_give_the_same_backdrop_in_pyodide(tmp_path):
    shutil.copytree(YARD, tmp_path / "yard")
    for compression in ("zlib", "gzip", "zstd"):
        data = base64.b64encode(PACKERS[compression](struct.pack("<4I", *GIDS))).decode()
        tmj(tmp_path / compression, tiles(data, encoding="base64", compression=compression))
    (tmp_path / "travels.py").write_text(SURVEY)
    [stdlib] = built_site().glob("runtime/pyodide-*/python_stdlib.zip")
    [packages] = built_site().glob("runtime/tickreel-*/packages.gzip")
    runner = Path(__file__).parents[1] / "runtimes" / "pyodide.js"
    subprocess.run(["node", runner, stdlib, packages, tmp_path], check=True, timeout=600)

    found = json.loads((tmp_path / "survey.json").read_text())
    assert len(found) == 5
    for name, (stored, stroke_count) in found.items():
        native = load(tmp_path / name)
        assert unpacked(stored) == unpacked(msgspec.to_builtins(native.backdrop()))
        assert stroke_count == len(strokes(native))
