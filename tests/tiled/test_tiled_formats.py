"""Every way that Tiled writes a map gives the same map."""

import base64
import gzip
import shutil
import struct
import sys
import zlib

import pytest
from tiled_maps import (
    FLIP_X,
    HEX_TURN,
    SHEET,
    YARD,
    chunks,
    group,
    objects,
    png,
    properties,
    tiles,
    tmj,
    tmx,
    write,
)

from tickreel.tiled import ObjectRef, TileInfo, load

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

GIDS = [1, 0, 3 | FLIP_X, 4 | HEX_TURN]
PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstd.compress}


@pytest.mark.parametrize("compression", PACKERS)
def test_base64_in_both_formats(tmp_path, compression):
    data = base64.b64encode(PACKERS[compression](struct.pack("<4I", *GIDS))).decode()
    element = f'<data encoding="base64" compression="{compression}">\n  {data}\n </data>'
    in_xml = tmx(tmp_path, f"<layer>{element}</layer>")
    in_json = tmj(tmp_path, tiles(data, encoding="base64", compression=compression))
    for path in (in_xml, in_json):
        assert list(load(path).layers[0].gids) == [1, 0, 3, 4]


@pytest.mark.parametrize(
    "data",
    [
        '<data encoding="csv">\n1,0,\n2147483651,4\n</data>',
        '<data>\n <tile gid="1"/> <tile/>\n <tile gid="2147483651"/> <tile gid="4"/>\n</data>',
    ],
)
def test_csv_and_tile_elements(tmp_path, data):
    assert list(load(tmx(tmp_path, f"<layer>{data}</layer>")).layers[0].gids) == [1, 0, 3, 4]


def test_xml_and_json_give_the_same_map():
    in_xml, in_json = load(YARD / "yard.tmx"), load(YARD / "yard.tmj")
    for part in ("kind", "properties", "layers", "objects", "images", "warnings"):
        assert getattr(in_xml, part) == getattr(in_json, part)
    assert in_xml.backdrop() == in_json.backdrop()


def test_properties_have_their_types():
    yard = load(YARD / "yard.tmx")
    assert yard.kind == "garden"
    assert yard.properties == {
        "title": "Café yard",
        "story": "two\nlines",
        "floors": -2,
        "wind": 1.5,
        "open": False,
        "sky": "#ff102030",
        "next": "cellar.tmx",
        "gate": ObjectRef(2),
        "lock": {"pins": 3},
    }


def test_a_list_property(tmp_path):
    items = '<item type="int" value="1"/><item type="object" value="2"/>'
    body = f'<properties><property name="all" type="list">{items}</property></properties>'
    assert load(tmx(tmp_path, body)).properties == {"all": [1, ObjectRef(2)]}


def test_what_a_tileset_says_about_its_tiles():
    yard = load(YARD / "yard.tmx")
    assert yard.tile(2) == TileInfo("chest", {"holds": "nothing", "weight": 1}, has_collision=True)
    assert yard.tile(0) == yard.tile(1) == yard.tile(8) == TileInfo("", {}, has_collision=False)


def test_json_from_before_tiled_1_2(tmp_path):
    sheet = {
        "tiles": {"1": {"type": "wall"}},
        "tileproperties": {"1": {"height": "3"}},
        "tilepropertytypes": {"1": {"height": "int"}},
    }
    path = tmj(tmp_path, tiles(), sheet=sheet, properties={"title": "Old"})
    old = load(write(path, path.read_text().replace('"type": "map", ', "")))
    assert (old.properties, old.tile(2)) == ({"title": "Old"}, TileInfo("wall", {"height": 3}))


def test_an_old_doctype_is_not_fetched_or_refused(tmp_path):
    assert load(tmx(tmp_path, "", prolog='<!DOCTYPE map SYSTEM "map.dtd">')).columns == 2


@pytest.mark.parametrize("name", ["yard.tmx", "yard.tmj"])
def test_a_byte_order_mark_and_windows_line_ends(tmp_path, name):
    path = shutil.copytree(YARD, tmp_path / "yard") / name
    write(path, b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load(path).properties == load(YARD / name).properties


def test_paths_are_relative_to_the_file_that_has_them_and_may_have_backslashes(tmp_path):
    write(tmp_path / "art" / "far.png", png(8, 8))
    write(tmp_path / "sets" / "far.tsj", {**SHEET, "image": "..\\art\\far.png"})
    tilesets = [{"firstgid": 1, "source": "sets\\far.tsj"}]
    loaded = load(tmj(tmp_path, tiles([1] * 4), tilesets=tilesets))
    assert (list(loaded.images.values()), loaded.warnings) == ([png(8, 8)], [])


def test_an_embedded_image(tmp_path):
    data = base64.b64encode(png(3, 5)).decode()
    image = f'<image format="png"><data encoding="base64">\n{data}\n</data></image>'
    loaded = load(tmx(tmp_path, f"<imagelayer>{image}</imagelayer>"))
    assert list(loaded.images.values()) == [png(3, 5)]


def test_groups_pass_on_class_properties_and_visibility(tmp_path):
    inner = [tiles(properties=properties(a="own")), tiles(**{"class": "floor"})]
    outer = {"class": "wall", "properties": properties(a="group", b="group"), "visible": False}
    layers = load(tmj(tmp_path, group(group(*inner), **outer), tiles())).layers
    assert [(layer.kind, layer.properties, layer.visible) for layer in layers] == [
        ("wall", {"a": "own", "b": "group"}, False),
        ("floor", {"a": "group", "b": "group"}, False),
        ("", {}, True),
    ]


def test_an_infinite_map_is_cropped_to_its_tiles(tmp_path):
    first = chunks((-2, -2, [0, 0, 0, 1]), (0, 0, [2, 0, 0, 0]), (90_000, 0, [0] * 4))
    second = chunks((0, -2, [0, 0, 0, 3 | FLIP_X]))
    spawn = objects({"x": 4, "y": 4, "point": True})
    loaded = load(tmj(tmp_path, first, second, spawn, infinite=True))
    assert (loaded.origin, loaded.columns, loaded.rows) == ((-1, -1), 3, 2)
    assert [list(layer.gids) for layer in loaded.layers] == [[1, 0, 0, 0, 2, 0], [0, 0, 3, 0, 0, 0]]
    assert loaded.objects[0].outline == [(1, 1)]


def test_an_infinite_map_includes_its_objects_and_images(tmp_path):
    picture = {"type": "imagelayer", "image": "sheet.png", "offsetx": 16}
    loaded = load(tmj(tmp_path, objects({"x": -4, "y": 4}), picture, infinite=True))
    assert (loaded.origin, loaded.columns, loaded.rows) == ((-1, 0), 5, 2)


def test_an_empty_infinite_map_has_one_cell(tmp_path):
    path = tmx(tmp_path, '<layer width="2" height="2"><data encoding="csv"/></layer>')
    loaded = load(write(path, path.read_text().replace("<map ", '<map infinite="1" ')))
    assert list(loaded.layers[0].gids) == [0]
