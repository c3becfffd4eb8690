"""Maps that other people made, checked against two other readers."""

import json
from pathlib import Path

import pytest
import pytiled_parser
import pytmx
from tiled_maps import strokes

from tickreel.tiled import MapError, load

SHARED = Path(__file__).parents[3] / "shared" / "tiled"
ID_BITS = 2**28 - 1
REFUSED = {
    "hexagonal/map.json": "orientation is hexagonal",
    "hexagonal/map.tmx": "orientation is hexagonal",
    "json_invalid_tileset/map.json": "not a Tiled tileset",
    "unknown_type/map.json": "unknown type",
}

pytestmark = pytest.mark.skipif(not SHARED.is_dir(), reason="needs the maps in ../shared/tiled")


def public_maps():
    in_json = [path for path in SHARED.rglob("*.json") if "layers" in json.loads(path.read_bytes())]
    return sorted([*SHARED.rglob("*.tmx"), *SHARED.rglob("*.tmj"), *in_json])


def short_name(path):
    return f"{path.parent.name}/{path.name}"


def cells(rows, left=0, top=0):
    return {
        (left + x, top + y): gid & ID_BITS
        for y, row in enumerate(rows)
        for x, gid in enumerate(row)
        if gid
    }


def ours(loaded):
    starts = range(0, loaded.columns * loaded.rows, loaded.columns)
    return [
        cells([layer.gids[start : start + loaded.columns] for start in starts], *loaded.origin)
        for layer in loaded.layers
    ]


def by_pytiled_parser(layers):
    for layer in layers:
        if isinstance(layer, pytiled_parser.LayerGroup):
            yield from by_pytiled_parser(layer.layers)
        elif isinstance(layer, pytiled_parser.TileLayer):
            found = cells(layer.data or [])
            for chunk in layer.chunks or []:
                found |= cells(chunk.data, *chunk.coordinates)
            yield found


def by_pytmx(other):
    for layer in other.layers:
        if isinstance(layer, pytmx.TiledTileLayer):
            yield cells([[other.tiledgidmap.get(gid, 0) for gid in row] for row in layer.data])


ORACLES = {
    "pytiled-parser": (pytiled_parser.parse_map, lambda other: by_pytiled_parser(other.layers)),
    "pytmx": (lambda path: pytmx.TiledMap(str(path)), by_pytmx),
}


@pytest.mark.parametrize("path", public_maps(), ids=short_name)
def test_a_public_map_loads_and_paints_or_is_refused_for_its_reason(path):
    if short_name(path) in REFUSED:
        with pytest.raises(MapError, match=REFUSED[short_name(path)]):
            load(path)
        return
    loaded = load(path)
    shown = [layer for layer in loaded.layers if layer.visible and any(layer.gids)]
    assert sum(item["kind"] == "tiles" for item in strokes(loaded)) >= len(shown)


@pytest.mark.parametrize("oracle", ORACLES)
def test_tile_ids_agree_with_another_reader(oracle):
    parse, layers_of = ORACLES[oracle]
    compared = 0
    for path in public_maps():
        if short_name(path) in REFUSED:
            continue
        try:
            other = parse(path)
        except Exception:  # each fails on many valid maps, in ways of its own
            continue
        expected = list(layers_of(other))
        assert ours(load(path)) == expected, path
        compared += any(expected)
    assert compared >= 4
