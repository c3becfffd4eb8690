"""What the room tells a scene about heights, bodies and what travelers do."""

import math

import tickreel
from tickreel.drawing.scene import Scene, paint
from tickreel.room import Room

TILES = ["..#..^^", "......~", "..#...O", "......."]


def run_of(objects, tiles=TILES):
    places = {"yard": {"tiles": tiles, "spawn": [0, 3]}}
    config = Room.config({"format": 1, "places": places, "objects": objects})
    run = tickreel.Run(Room, config=config)
    run.step([{"kind": "join", "traveler": "ada", "name": "Ada"}])
    return run


def act(run, seq, kind, **keys):
    [receipt] = run.step([{"kind": kind, "traveler": "ada", "seq": seq, **keys}])
    assert receipt.accepted, receipt.text


def figures(parts):
    return {id: figure for part in parts for (_, id), figure in part.figures.items()}


def drawn(run):
    return figures(paint(Scene(), run.sim.draw))


def test_walls_and_ledges_rise_and_water_and_pits_sink():
    parts = paint(Scene(), run_of({}).sim.draw)
    grids = [each for part in parts for each in part.backdrops.get("yard", [])]
    [relief] = [grid for grid in grids if grid["solids"]]
    heights = {
        letter: relief["solids"][cell].height
        for letters, cells in zip(TILES, relief["rows"], strict=True)
        for letter, cell in zip(letters, cells, strict=True)
        if cell
    }
    assert heights == {"#": 1.25, "^": 1.5, "~": -0.4, "O": -3}


def test_objects_stand_on_their_floor_and_doors_in_their_wall():
    objects = {
        "gem": {"kind": "item", "at": [5, 0]},
        "side": {"kind": "door", "at": [2, 1]},
        "front": {"kind": "door", "at": [4, 2]},
    }
    shown = drawn(run_of(objects))
    assert (shown["gem"].height, shown["gem"].look.build.floor) == (1.5, None)
    assert (shown["side"].facing, shown["front"].facing) == (0, None)


def test_a_traveler_holds_a_shining_torch_through_a_jump_and_sits():
    run = run_of({"torch": {"kind": "item", "at": [1, 3], "look": "torch"}})
    assert drawn(run)["torch"].look.build is None
    act(run, 1, "interact", target="torch")
    act(run, 2, "equip", item="torch")
    act(run, 3, "jump")
    run.step()
    ada, torch = drawn(run)["ada"], drawn(run)["torch"]
    assert (ada.look.build.motion, ada.look.build.floor) == ("jump", 0)
    assert torch.height == ada.height > 0
    assert (torch.look.build.holder, torch.look.build.light) == ("ada", "#ffc65c")

    run.step([{"kind": "move", "traveler": "ada", "dx": 0, "dy": -1}])
    run.step([{"kind": "move", "traveler": "ada", "dx": 0, "dy": 0}])
    for _ in range(20):
        run.step()
    act(run, 4, "sit")
    ada = drawn(run)["ada"]
    assert ada.look.build.motion == "sit"
    assert math.isclose(ada.facing, -math.pi / 2, abs_tol=0.001)


def test_a_crate_is_drawn_above_its_platform_and_a_platform_reaches_down():
    objects = {
        "a-crate": {"kind": "crate", "at": [4, 3]},
        "z-raft": {"kind": "platform", "at": [4, 3], "size": [2, 1]},
    }
    shown = drawn(run_of(objects))
    assert list(shown) == ["z-raft", "a-crate", "ada"]
    assert shown["z-raft"].look.build.solid.height < 0 < shown["a-crate"].look.build.solid.height


def test_only_moving_bodies_are_drawn_again_and_the_picture_stays_true():
    objects = {f"crate-{x}": {"kind": "crate", "at": [x, 0]} for x in range(200)}
    objects["ferry"] = {"kind": "platform", "at": [5, 3], "path": [[90, 0]], "pause": 0}
    objects["sled"] = {"kind": "crate", "at": [5, 2], "velocity": [3, 0]}
    run, scene = run_of(objects, ["." * 200] * 4), Scene()
    before = paint(scene, run.sim.draw)
    for _ in range(60):
        run.step()
        parts = paint(scene, run.sim.draw)
        kept = set(map(id, before))
        fresh, before = figures(part for part in parts if id(part) not in kept), parts
    assert list(fresh) == ["ferry"]

    restored = run_of(objects, ["." * 200] * 4)
    restored.sim.restore(run.sim.snapshot())
    assert list(figures(parts).items()) == list(drawn(restored).items())
