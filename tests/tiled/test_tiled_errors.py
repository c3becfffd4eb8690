"""A map that cannot be read gives one message, with the file at fault and the cause."""

import base64
import os
import tracemalloc
import zlib

import pytest
from test_tiled_formats import PACKERS
from tiled_maps import SHEET, chunks, group, objects, png, tiles, tmj, tmx, write

from tickreel.tiled import MapError, limits, load

CUT_SHORT = base64.b64encode(zlib.compress(bytes(16))[:-3]).decode()
FAR_APART = chunks((0, 0, [1, 0, 0, 0]), (5000, 0, [1, 0, 0, 0]))


def refusal(path, at_fault=None):
    with pytest.raises(MapError) as raised:
        load(path)
    assert str(raised.value).startswith(f"{at_fault or path}: ")
    return raised.value.problem


@pytest.mark.parametrize(
    ("layers", "fields", "words"),
    [
        ([], {"orientation": "isometric"}, "orientation is isometric"),
        ([], {"width": 4097}, "4,097 x 2 tiles, past the limit of 4,096"),
        ([], {"width": 0}, "no width"),
        ([], {"tilewidth": 0}, "tilewidth"),
        ([], {"backgroundcolor": "teal"}, "'teal' is not a colour"),
        ([], {"sheet": {"tilewidth": 0}}, "no tile width"),
        ([], {"properties": [{"name": "n", "type": "int", "value": "x"}]}, "'n' is not a valid"),
        ([tiles()] * 3, {"width": 4096, "height": 4096}, "50,331,648 cells"),
        ([tiles(width=4096, height=4096)] * 3, {}, "50,331,648 cells"),
        ([tiles()] * 1001, {}, "more than 1,000 layers"),
        ([FAR_APART], {"infinite": True}, "5,001 x 1 tiles"),
        ([tiles([1, 2, 3, 5])], {}, "'ground' has the tile id 5, out of range"),
        ([tiles([1, 2, 3, 5], visible=False)], {}, "tile id 5"),
        ([tiles([1, 2, 3, -1])], {}, "out of range"),
        ([tiles()], {"tilesets": []}, "there is no tileset"),
        ([tiles()], {"sheet": {"image": "gone.png", "tilecount": 3}}, "tile id 4"),
        ([tiles()], {"tilesets": [{"tiles": [{"id": 0}, {"id": 3}]}]}, "has no tile 1"),
        ([objects({"id": 7, "gid": 5})], {}, "object 7 has the tile id 5"),
        ([objects({"x": float("nan")})], {}, "objects[0].x"),
        ([objects({"gid": 1, "width": 1e9})], {"sheet": {"tileoffset": {"x": 1e9}}}, "be drawn"),
        ([tiles([1, 2, 3])], {}, "3 cells where 4 are expected"),
        ([tiles("1,2,3,x")], {}, "other than whole numbers"),
        ([tiles("????", encoding="base64")], {}, "not base64"),
        ([tiles("AAAA", encoding="base64")], {}, "middle of a cell"),
        ([tiles("00", encoding="hex")], {}, "unknown encoding 'hex'"),
        ([tiles("AAAA", encoding="base64", compression="lz4")], {}, "unknown compression"),
        ([tiles("AAAAAAAA", encoding="base64", compression="zstd")], {}, "not whole zstd"),
        ([tiles(CUT_SHORT, encoding="base64", compression="zlib")], {}, "not whole zlib"),
        ([{"type": "fog"}], {}, "unknown type 'fog'"),
    ],
)
def test_a_wrong_map(tmp_path, layers, fields, words):
    assert words in refusal(tmj(tmp_path, *layers, **fields))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "empty"),
        (png(1, 1), "not a Tiled map"),
        ("<html/>", "not a Tiled map"),
        ({"name": "package"}, "not a Tiled map"),
        ({"type": []}, "not a Tiled map"),
        (SHEET, "a Tiled tileset, not a map"),
        ({"type": "world"}, "a Tiled world, not a map"),
        ('{\n"layers": [', "line 2"),
        ("<map>\n<layer>", "line 2"),
        ('<?xml version="1.0" encoding="martian"?><map/>', "XML is broken"),
        (b'{"name": "caf\xe9"}', "save it as UTF-8"),
        ("<map>" + "<group>" * 200, "nested"),
        ('{"a":' + "[" * 200_000, "JSON is"),
        ('{"a":[' + "{}," * 1_000_000, "more than 1,000,000"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_file_that_is_no_map(tmp_path, content, words):
    assert words in refusal(write(tmp_path / "map.json", content))


def test_a_missing_map_and_a_folder(tmp_path):
    assert "no such file" in refusal(tmp_path / "gone.tmx")
    assert "folder" in refusal(tmp_path)


def test_a_missing_or_broken_tileset_is_named(tmp_path):
    path = tmj(tmp_path, tilesets=[{"firstgid": 1, "source": "set.tsx"}])
    assert f"tileset is missing; {path} needs it" in refusal(path, tmp_path / "set.tsx")
    assert "broken" in refusal(path, write(tmp_path / "set.tsx", '<tileset margin="wide"/>'))


def test_a_missing_or_broken_template_is_named(tmp_path):
    path = tmj(tmp_path, objects({"template": "door.tx"}))
    assert "template is missing" in refusal(path, tmp_path / "door.tx")
    template = write(tmp_path / "door.tx", '<template><object gid="1"/></template>')
    assert "tile id 1, out of range" in refusal(path, template)


@pytest.mark.parametrize(
    ("image", "words"),
    [
        ('<svg xmlns="http://www.w3.org/2000/svg"/>', "sheet.png is not a PNG"),
        (png(1, 1, stated=(20_000, 8)), "20,000 x 8 pixels, past the limit"),
    ],
    ids=["vector", "huge"],
)
def test_an_image_that_may_not_go_into_a_world(tmp_path, image, words):
    path = tmj(tmp_path, tiles())
    write(tmp_path / "sheet.png", image)
    assert words in refusal(path)


def test_a_huge_file_is_not_read(tmp_path):
    path = tmj(tmp_path)
    os.truncate(path, limits.MAX_FILE_BYTES + 1)
    assert "64 MiB" in refusal(path)


def test_entities_are_not_expanded(tmp_path):
    prolog = '<!DOCTYPE map [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'
    assert "entities" in refusal(tmx(tmp_path, '<objectgroup name="&b;"/>', prolog))


@pytest.mark.parametrize("compression", ["zlib", "gzip", "zstd"])
def test_a_compression_bomb_is_not_unpacked(tmp_path, compression):
    bomb = base64.b64encode(PACKERS[compression](bytes(10**7))).decode()
    path = tmj(tmp_path, tiles(bomb, encoding="base64", compression=compression))
    tracemalloc.start()
    try:
        assert "more than the 4 cells" in refusal(path)
        assert tracemalloc.get_traced_memory()[1] < 10**6
    finally:
        tracemalloc.stop()


def test_a_template_cannot_multiply_without_bound(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_DETAILS", 99)
    write(tmp_path / "star.tj", {"object": {"polygon": [{}] * 10}})
    path = tmj(tmp_path, objects(*[{"template": "star.tj"}] * 10))
    assert "more than 99 properties and corners" in refusal(path)


def test_groups_nested_too_deeply(tmp_path):
    layer = tiles()
    for _ in range(101):
        layer = group(layer)
    assert "nested" in refusal(tmj(tmp_path, layer))
