"""What the classes and properties of a Tiled map become, and that the result plays."""

import json
import tracemalloc
from pathlib import Path

import pytest
from maps import properties, thing, things, tiles, write_map
from rooms import COUNT_UP, LIGHT, Table, get, script

import tickreel
from tickreel.drawing.scene import Scene, paint
from tickreel.room import Room
from tickreel.room.importer import import_maps
from tickreel.room.importer.ground import Ground, Regions
from tickreel.room.setup import record_room, set_up
from tickreel.tiled import MapError, load

FIELD = tiles(*["......"] * 5)
SHARED = Path(__file__).parents[4] / "shared" / "tiled"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def imported(*layers, **rest):
    return import_maps([write_map("town.tmj", *layers, **rest)]).world


class NamedTable(Table):
    """Finds objects by the names that they have in Tiled."""

    def id_of(self, name):
        world = self.run.sim.world
        return next(each for each in (*world.objects, *world.items) if world.name_of(each) == name)

    def touch(self, target):
        return super().touch(self.id_of(target))


def ground(*layers):
    return imported(*layers)["places"]["town"]["tiles"]


def test_tiles_and_layers_make_walls_and_a_bridge_opens_them():
    base = tiles(".rf. r")
    assert ground(base) == [".##..#"]
    assert ground(base, tiles("   p  ", name="Collision", visible=False)) == [".###.#"]
    assert ground(base, tiles("p     ", name="fence", **{"class": "wall"})) == ["###..#"]
    assert ground(base, tiles("  r  r", name="moved", offsetx=15)) == [".##.##"]
    assert ground(base, tiles("r     ", name="draft", visible=False)) == [".##..#"]
    assert ground(base, tiles(" p    ", name="bridge", properties=properties(walkable=True))) == [
        "..#..#"
    ]


def test_the_ground_of_a_large_map_takes_a_few_bytes_a_tile():
    side = 100
    bare = tiles(*[" " * side] * side)
    bridge = tiles(*["p" * side] * side, visible=False, properties=properties(walkable=True))
    wall = thing(1, "wall", 0, 0, size=(side, side - 1))
    town = load(write_map("town.tmj", bare, bridge, things(wall)))
    tracemalloc.start()
    Ground(town).spawn([])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * side * side


def test_shapes_make_walls():
    corner = {
        **thing(2, "wall", 3, 0, size=(0, 0)),
        "polygon": [{"x": 0, "y": 0}, {"x": 24, "y": 0}, {"x": 24, "y": 20}],
    }
    line = {
        **thing(3, "", 0.5, 4.5, size=(0, 0)),
        "polyline": [{"x": 0, "y": 0}, {"x": 24, "y": 0}],
    }
    layers = things(thing(1, "Wall", 0, 0, size=(2, 2)), corner), things(line, name="Collisions")
    assert ground(FIELD, *layers) == ["##.###", "##...#", "......", "......", "###..."]


@pytest.mark.parametrize("degrees", range(20, 71, 5))
def test_a_thin_wall_has_no_gap_at_any_angle(degrees):
    wall = {**thing(1, "wall", 0, 0, size=(20, 0.1)), "rotation": degrees}
    rows = ground(tiles(*["." * 9] * 9), things(wall))
    regions = Regions(rows)
    assert len({regions.region_at(8, 0), regions.region_at(0, 8), None}) == 3
    assert "".join(rows).count("#") <= 17


def test_a_tile_blocks_where_its_collision_shape_is():
    trunk = {"x": 8, "y": 0, "width": 8, "height": 8}
    tree = {
        "id": 0,
        "image": "sheet.png",
        "imagewidth": 32,
        "imageheight": 8,
        "objectgroup": {"objects": [trunk]},
    }
    tilesets = [{"firstgid": 1, "name": "trees", "tiles": [tree]}]

    def rows(*layers):
        return imported(*layers, tilesets=tilesets)["places"]["town"]["tiles"]

    empty = tiles("      ")
    assert rows(tiles(".     ")) == [".#...."]
    assert rows(empty, things(thing(1, "", 1, 0, size=(4, 1), gid=1))) == ["..#..."]
    assert rows(empty, things(thing(1, "", 1, 0, size=(4, 1), gid=1 + 2**31))) == ["...#.."]
    assert rows(empty, things(thing(1, "", 1, 0, size=(4, 1), gid=1, solid=False))) == ["......"]


def test_a_bridge_opens_a_wall_shape():
    river, base = things(thing(1, "wall", 1, 0, size=(3, 1))), tiles(".....")
    bridge = tiles("  p  ", name="bridge", properties=properties(walkable=True))
    assert ground(base, river, bridge) == [".#.#."]
    assert ground(base, river, things(thing(2, "", 3, 0, Walkable=True))) == [".##.."]


def test_names_in_any_script_link_to_their_own_objects():
    items = [
        thing(1, "item", 0, 0, "ключ 1"),
        thing(2, "item", 1, 0, "меч 1"),
        thing(3, "plate", 2, 0),
    ]
    chests = [thing(id, "chest", id - 5, 2, holds="鍵, 鍵") for id in (5, 6)]
    maps = [
        write_map(
            "город.tmj", FIELD, things(*items, *chests, thing(4, "door", 4, 0, Requires="МЕЧ 1"))
        ),
        write_map("подвал.tmj", FIELD),
    ]
    room = Table(import_maps(maps).world).run.sim
    [door] = [each for name, each in room.world.objects.items() if ".door-" in name]
    assert [room.world.name_of(name) for name in door.requires.carrying] == ["меч 1"]
    assert (len(room.world.places), len(room.world.items)) == (2, 6)
    assert set(import_maps(maps[::-1]).world["objects"]) == set(room.world.objects)
    for name, problem in (("яблоко", "which is missing"), ("鍵", "several are called")):
        with pytest.raises(tickreel.UsageError, match=problem):
            imported(FIELD, things(*items, *chests, thing(4, "door", 4, 0, requires=name)))


def test_what_would_silently_do_nothing_gets_a_warning():
    objects = things(
        thing(1, "", 0, 0, "Spawn"),
        thing(2, "item", 4, 0, "Far"),
        thing(3, "door", 1, 0, require="Far", script="a.json"),
    )
    layer = tiles("..rr.", **{"class": "door"})
    warnings = import_maps([write_map("town.tmj", layer, objects)]).warnings
    expected = [
        "'require', which is ignored",
        "'script', which is ignored",
        "only a picture",
        "'Far' (id 2) cannot be reached",
    ]
    assert [part in warning for part, warning in zip(expected, warnings, strict=True)] == [True] * 4
    walled = import_maps([write_map("town.tmj", tiles("rrr."), things(thing(1, "spawn", 1, 0)))])
    assert walled.warnings[0].endswith("is walled in")


def test_a_spawn_is_chosen_in_the_largest_open_ground():
    layer = tiles("...rrrr", ".r.r.r.", "...rrrr")
    assert list(imported(layer)["places"]["town"]["spawn"]) == [2, 1]
    assert list(imported(layer, things(thing(1, "prop", 2, 1)))["places"]["town"]["spawn"]) == [
        2,
        0,
    ]
    assert list(imported(layer, things(thing(1, "spawn", 5, 1)))["places"]["town"]["spawn"]) == [
        5,
        1,
    ]
    assert list(imported(tiles("r.r     "))["places"]["town"]["spawn"]) == [1, 0]  # not in the void
    with pytest.raises(tickreel.UsageError, match=r"town\.tmj: every tile is a wall"):
        imported(tiles("rr"))


def test_each_class_plays():
    Path("lamp.json").write_text(json.dumps(script(onInteract=[COUNT_UP, LIGHT])))
    world = imported(
        FIELD,
        things(
            thing(1, "spawn", 2, 2),
            thing(2, "", 1, 1, "Lamp", script="lamp.json", finish="jade"),
            thing(3, "item", 2, 1, "Brass key", gid=4, requires=(2,)),
            thing(4, "door", 3, 1, "Door", size=(2, 1), requires="Brass key, Coin"),
            thing(5, "chest", 1, 2, "Chest", holds="Coin", capacity=2),
            thing(6, "plate", 2, 2, notifies=(7,)),
            thing(7, "prop", 5, 4, "Beacon", behavior="sensor-response"),
            thing(8, "gate", 0, 4, "Gate", opens_when=(6,), opens_when2="Lamp"),
            thing(9, "speaker", 3, 2, "Sage", lines="Hello.\nBye."),
            thing(10, "tree", 5, 0, gid=2),
        ),
    )
    table = NamedTable(world)
    assert [table.touch(name).accepted for name in ("Brass key", "Lamp", "Brass key", "Door")] == [
        False,
        True,
        True,
        False,
    ]
    assert table.act("withdraw", chest="town.chest-5", item="town.5.coin-1").accepted
    assert table.run.sim.is_blocked("town", 4, 1)
    assert table.touch("Door").accepted
    assert not table.run.sim.is_blocked("town", 4, 1)
    assert (table.shown("town.gate-8"), table.shown("town.beacon-7")) == (
        {"open": True},
        {"active": True},
    )
    assert table.touch("Sage").text.endswith("“Hello.”")
    assert table.run.sim.is_blocked("town", 5, 0)  # the tile of this object collides


def test_a_tile_object_keeps_its_picture_until_it_is_taken():
    table = Table(
        imported(
            FIELD,
            things(thing(1, "spawn", 0, 0), thing(2, "item", 1, 0, "Key", gid=4)),
            tileheight=16,
        )
    )

    def figures():
        return {
            key: figure
            for part in paint(Scene(), table.run.sim.draw)
            for key, figure in part.figures.items()
        }

    assert figures()["thing", "town.key-2"].look.sprite.area == (24, 0, 8, 8)
    table.touch("town.key-2")
    table.walk(0, 1, 50)
    assert ("thing", "town.key-2") not in figures()
    assert figures()["actor", "ada"].y == 2 * table.where()[2] == 8.4  # the tiles are twice as high


def test_several_maps_are_places_and_a_portal_joins_them():
    town = write_map(
        "Old Town.tmj",
        FIELD,
        things(
            thing(1, "spawn", 0, 0),
            thing(2, "portal", 1, 0, "Hatch", to="cellar.tmj"),
            thing(3, "spawn", 5, 4, "Yard"),
        ),
    )
    cellar = write_map(
        "cellar.tmj",
        FIELD,
        things(thing(1, "portal", 3, 1, "Hatch", to="Yard")),
        properties=properties(name="The cellar"),
    )
    Path("all.world").write_text(
        json.dumps({"maps": [{"fileName": str(each)} for each in (town, cellar)]})
    )
    world = import_maps([town, cellar]).world
    assert (import_maps([Path("all.world")]).world, len(world["images"])) == (world, 1)
    table = Table(world)
    assert table.touch("old-town.hatch-2").text == "arrives in The cellar"
    assert table.touch("cellar.hatch-1").accepted
    assert table.where() == ("old-town", 5, 4)
    with pytest.raises(tickreel.UsageError, match=r"'Hatch' \(id 2\).*import every map"):
        import_maps([town])


def test_a_portal_names_the_area_where_cargo_arrives():
    def maps(berth):
        arch = thing(2, "portal", 1, 0, "Arch", to="isle", cargo_at=berth)
        raft = thing(3, "platform", 0, 0, "Raft", cargo=True)
        shore = write_map("shore.tmj", FIELD, things(thing(1, "spawn", 0, 0), arch, raft))
        return [shore, write_map("isle.tmj", FIELD, things(thing(1, "area", 4, 3, "Berth")))]

    table = Table(import_maps(maps("Berth")).world)
    assert table.touch("shore.arch-2").accepted
    assert table.where() == ("isle", 4, 3)
    with pytest.raises(tickreel.UsageError, match=r"'Arch'.*an area in 'isle'"):
        import_maps(maps("Raft"))


def test_a_second_import_keeps_the_ids_and_so_the_state():
    objects = [thing(1, "spawn", 0, 0), thing(2, "prop", 1, 0, "Lamp", behavior="custom-response")]
    table = Table(imported(FIELD, things(*objects)))
    table.touch("town.lamp-2")
    table.edit(imported(tiles(*["..r..."] * 5), things(thing(10, "prop", 4, 4, "Lamp"), *objects)))
    table.touch("town.lamp-2")
    assert (
        table.binding("town.lamp-2")["state"]["count"],
        table.run.sim.is_blocked("town", 2, 0),
    ) == (2, True)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (thing(7, "door", 9, 9, "Far"), r"town\.tmj: the object 'Far' \(id 7\) lies outside"),
        (thing(7, "door", 1, 1, requires="Ghost"), r"\(id 7\): its requires names 'Ghost'"),
        (thing(7, "gate", 1, 1), r"\(id 7\): give it `opens_when`"),
        (thing(7, "prop", 1, 1, look="lantren"), r"\(id 7\): look: .*did you mean 'lantern'"),
        (
            thing(7, "prop", 1, 1, script="gone.json"),
            r"\(id 7\): gone\.json: its script cannot be read",
        ),
        (thing(7, "prop", 1, 1, script="{,}"), r"\(id 7\): its script is wrong: line 1, column 2"),
        (
            thing(
                7, "", 1, 1, script=json.dumps(script(onInteract=[{"let": "x", "value": get("x")}]))
            ),
            r"\(id 7\): behavior\.script\.hooks\.onInteract\[0\]",
        ),
    ],
)
def test_a_mistake_names_its_map_and_object(wrong, message):
    with pytest.raises(tickreel.UsageError, match=message):
        imported(FIELD, things(wrong))


def test_a_misspelt_class_gets_a_warning():
    [warning] = import_maps(
        [write_map("town.tmj", FIELD, things(thing(1, "Chests", 1, 1), thing(2, "npc", 2, 2)))]
    ).warnings
    assert "did you mean 'chest'?" in warning


@pytest.mark.skipif(not SHARED.is_dir(), reason="the public maps are not here")
def test_every_public_map_that_loads_records_with_bots_and_verifies():
    played = 0
    for number, path in enumerate(
        sorted(each for each in SHARED.rglob("*") if each.suffix in (".tmx", ".tmj", ".json"))
    ):
        try:
            world = import_maps([path]).world
        except MapError:
            continue  # the reader's tests say which these are
        record_room(Path(f"{number}.reel"), set_up(world, Room), ticks=90, bots=2, seed=0)
        assert tickreel.verify(f"{number}.reel", programs=[Room]).verdict == "verified", path
        table = Table(world)
        paint(Scene(), table.run.sim.draw)
        played += 1
    assert played == 39


def test_classes_make_water_pits_and_ledges_and_a_name_alone_does_not():
    base = tiles("......")
    assert ground(base, tiles("pp    ", **{"class": "Water"})) == ["~~...."]
    assert ground(base, tiles("pp    ", name="water")) == ["......"]
    assert ground(base, things(thing(1, "pit", 1, 0), thing(2, "", 3, 0, terrain="ledge"))) == [
        ".O.^.."
    ]


def test_bodies_follow_their_lines_and_keep_their_pictures():
    line = {"id": 9, "name": "route", "x": 3, "y": 3}
    line["polyline"] = [{"x": 0, "y": 0}, {"x": 24.4, "y": 0.3}]
    objects = things(
        line,
        thing(1, "spawn", 0, 0),
        thing(2, "platform", 0, 0, "ferry", gid=4, path=(9,), speed="3", pause=0),
        thing(3, "platform", 0, 4, "lift", rises_to="1.5", runs_when="plate", cargo=True),
        thing(4, "Sliding Gate", 2, 2, "bars", path="Route"),
        thing(5, "crate", 3, 4, "crate", mass=2),
        thing(6, "plate", 5, 4, "plate"),
    )
    made = imported(FIELD, objects)
    ferry, lift, bars, crate, _ = made["objects"].values()
    assert (ferry["path"], ferry["art"]["area"]) == ([[3, 0]], (24, 0, 8, 8))
    assert (lift["path"], lift["runs_when"]) == ([[0, 0, 1.5]], {"occupied": ["town.plate-6"]})
    assert (bars["kind"], bars["path"], crate["mass"]) == ("sliding-gate", [[3, 0]], 2)
    table = Table(made)
    table.idle(29)
    assert table.where() == ("town", 3, 0)


@pytest.mark.parametrize(
    ("values", "words"),
    [({"speed": "fast"}, "speed must be a number"), ({"path": "nothing"}, "one polyline")],
)
def test_a_wrong_body_is_refused_by_its_name(values, words):
    with pytest.raises(tickreel.UsageError, match=f"'ferry'.*{words}"):
        imported(FIELD, things(thing(1, "platform", 1, 1, "ferry", **values)))


def test_too_many_objects_are_refused_before_any_is_turned(monkeypatch):
    monkeypatch.setattr("tickreel.room.importer.MAX_OBJECTS", 2)
    objects = [thing(1, "spawn", 0, 0), thing(2, "item", 1, 0), thing(3, "item", 2, 0)]
    assert len(imported(FIELD, things(*objects))["objects"]) == 2
    with pytest.raises(tickreel.UsageError, match="at most 2 objects with a class"):
        imported(FIELD, things(*objects, thing(4, "item", 3, 0)))


def test_images_that_no_world_can_hold_are_named_as_the_cause(monkeypatch):
    monkeypatch.setattr("tickreel.room.importer.MAX_FILE_BYTES", 40)
    with pytest.raises(tickreel.UsageError, match=r"the images take .* has room for 30;"):
        imported(FIELD)
