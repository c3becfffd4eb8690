"""File and list properties, other engines' scripts, capsules, flips, and Tiled's world files."""

import json
from pathlib import Path

import pytest
from maps import SIDE, thing, things, tiles, write_map
from rooms import COUNT_UP, LIGHT, script

from tickreel.errors import UsageError
from tickreel.room.importer import import_maps
from tickreel.tiled import load

FIELD = tiles(*["......"] * 5)
NEAR, FAR = script(onInteract=[LIGHT]), script(onInteract=[COUNT_UP])


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(content if isinstance(content, str) else json.dumps(content))


def imported(*objects, ground=FIELD, **rest):
    return import_maps([write_map("town.tmj", ground, things(*objects), **rest)])


def typed(name, kind, value):
    return {"name": name, "type": kind, "value": value}


def listed(name, *items):
    entries = [{"type": "object" if type(x) is int else "string", "value": x} for x in items]
    return typed(name, "list", entries)


def test_a_file_starts_from_the_document_that_names_it():
    write("lamp.json", NEAR)
    write("kit/lamp.json", FAR)
    named = {"type": "prop", "properties": [typed("Script", "file", "lamp.json")]}
    write("kit/lamp.tj", {"type": "template", "object": named})
    write("kit/set.tsj", {"type": "tileset", "tilewidth": 8, "tileheight": 8, "tiles": [named]})
    from_template = {"template": "kit/lamp.tj"}
    as_text = {"properties": [typed("Script", "string", "lamp.json")]}
    sources = [from_template, {"gid": 1}, from_template | named, {"gid": 1} | as_text]
    objects = [{"id": n, "x": n * SIDE, "y": SIDE, **each} for n, each in enumerate(sources, 1)]
    bare = tiles(*["      "] * 5)
    world, _ = imported(*objects, ground=bare, tilesets=[{"firstgid": 1, "source": "kit/set.tsj"}])
    scripts = [each["behavior"]["script"] for each in world["objects"].values()]
    assert scripts == [FAR, FAR, NEAR, NEAR]
    first = load("town.tmj").objects[0]
    assert (first.properties["Script"], first.files["Script"]) == (
        "lamp.json",
        Path("kit/lamp.json"),
    )


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        ("Event", {"script": "ambush.gd"}),
        ("Location", {"script": "missing.lua"}),
        ("", {"script": "say('hello')"}),
        ("Enemy", {"behavior": "patrol"}),
    ],
)
def test_the_behavior_of_another_engine_is_a_warning(kind, given):
    write("ambush.gd", "extends Node")
    world, [warning] = imported(thing(7, kind, 1, 1, **given))
    assert world["objects"] == {}
    assert "(id 7)" in warning and "is not Tickreel's" in warning


def test_a_script_of_ours_may_have_any_name_and_a_prop_stays_without_a_foreign_one():
    write("lamp.txt", NEAR)
    world, warnings = imported(
        thing(1, "", 1, 1, script="lamp.txt"), thing(2, "prop", 3, 1, script="a.lua")
    )
    lamp, plain = world["objects"].values()
    assert (lamp["behavior"]["script"], plain["behavior"], len(warnings)) == (NEAR, None, 1)


@pytest.mark.parametrize(("kind", "behavior"), [("", "touch-glo"), ("prop", "shine")])
def test_a_misspelt_behavior_is_still_refused(kind, behavior):
    with pytest.raises(UsageError, match="unknown value"):
        imported(thing(1, kind, 1, 1, behavior=behavior))


def test_each_item_of_a_list_is_a_line_a_name_or_a_link():
    world, warnings = imported(
        thing(1, "speaker", 0, 0) | {"properties": [listed("lines", "Hello, you", "Bye")]},
        thing(2, "chest", 2, 0) | {"properties": [listed("holds", "salt, fine", "key")]},
        thing(3, "plate", 4, 0),
        thing(4, "door", 0, 2) | {"properties": [listed("requires", 3, 0, "salt, fine")]},
    )
    speaker, chest, _, door = world["objects"].values()
    assert (speaker["lines"], warnings) == (["Hello, you", "Bye"], [])
    assert [item["name"] for item in chest["holds"].values()] == ["salt, fine", "key"]
    assert door["requires"] == {
        "occupied": ["town.plate-3"],
        "carrying": [next(iter(chest["holds"]))],
    }


@pytest.mark.parametrize("upright", [False, True])
def test_a_capsule_has_straight_sides_and_round_ends(upright):
    rows = [".########.", *["##########"] * 4, ".########."]
    rows = ["".join(column) for column in zip(*rows, strict=True)] if upright else rows
    wall = thing(1, "wall", 0, 0, size=(len(rows[0]), len(rows))) | {"capsule": True}
    world, _ = imported(wall, ground=tiles(*["." * len(rows[0])] * len(rows)))
    assert world["places"]["town"]["tiles"] == rows


def test_a_large_tile_blocks_where_it_is_shown_when_flipped():
    trunk = {"objects": [{"x": 0, "y": SIDE, "width": SIDE, "height": SIDE}]}
    tree = {"imagewidth": 2 * SIDE, "imageheight": 2 * SIDE, "objectgroup": trunk}
    layer = tiles("      ", "      ") | {"data": [0] * 6 + [1, 0, 1 | 2**31, 0, 1 | 2**30, 0]}
    world, _ = imported(ground=layer, tilesets=[{"firstgid": 1, "tiles": [tree]}])
    assert world["places"]["town"]["tiles"] == ["....#.", "#..#.."]


@pytest.mark.parametrize(
    ("maps", "places"), [([], ["f-0-0", "f-1-0"]), (["f-1-0", "inn"], ["f-1-0", "inn", "f-0-0"])]
)
def test_a_world_file_has_its_maps_and_those_of_its_patterns(maps, places):
    for name in ("f-0-0", "f-1-0", "inn", "other"):
        write_map(f"{name}.tmj", FIELD)
    write("._f-0-0.tmj", "left by macOS")
    patterns = [{"regexp": r"-(?<x>\d+)-(\d+)\.tmj", "multiplierX": 48}]
    write("a.world", {"maps": [{"fileName": f"{n}.tmj"} for n in maps], "patterns": patterns})
    assert list(import_maps([Path("a.world")]).world["places"]) == places


@pytest.mark.parametrize(
    ("regexp", "problem"), [("(", "cannot be read"), ("(a)", "two groups"), ("(x)(y)", "no maps")]
)
def test_a_wrong_pattern_is_refused(regexp, problem):
    write("a.world", {"patterns": [{"regexp": regexp}]})
    with pytest.raises(UsageError, match=problem):
        import_maps([Path("a.world")])
