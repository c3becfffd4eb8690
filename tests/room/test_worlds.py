"""World files, and whole runs in which bots play them."""

import json
from collections import Counter
from random import Random

import pytest
from rooms import YARD, Table, prop, world

import tickreel
from tickreel.room import Invalid, Room
from tickreel.room.bots import bots_in, next_inputs
from tickreel.room.samples.garden.operator import Garden
from tickreel.samples import driver_of
from tickreel.sim.changes import apply_changes
from tickreel.sim.values import decode, encode

GARDEN = driver_of("garden").WORLD


def shuffled(value, random):
    if isinstance(value, list):
        return [shuffled(item, random) for item in value]
    if not isinstance(value, dict):
        return value
    return {key: shuffled(value[key], random) for key in random.sample(list(value), len(value))}


def test_a_world_saved_another_way_is_the_same_world(tmp_path):
    data = shuffled(json.loads(GARDEN.read_bytes()), Random(1))
    text = json.dumps(data, indent="\t").replace("\n", "\r\n")
    (tmp_path / "saved.json").write_bytes(text.encode("utf-8-sig"))
    configs = [encode(Garden.config(source)) for source in (GARDEN, tmp_path / "saved.json", data)]
    assert len(set(configs)) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format": 1,\n  // the yard\n}', "line 2, column 3: JSON does not allow a comment"),
        (
            '{"format": 1,\r\n "places": {},}',
            "line 2, column 14: JSON does not allow a trailing comma",
        ),
        ('{"objects": {"lamp": {}, "lamp": {}}}', 'the key "lamp" is a duplicate'),
    ],
)
def test_a_typing_mistake_is_located(text, message, tmp_path):
    (tmp_path / "world.json").write_bytes(text.encode())
    with pytest.raises(Invalid, match=message):
        Room.config(tmp_path / "world.json")


def with_object(kind, at=(3, 2), **rest):
    return world({"it": {"kind": kind, "at": at, **rest}, "lamp": prop(None, (6, 1))})


@pytest.mark.parametrize(
    ("data", "path", "text"),
    [
        (world(entry="yrad"), "entry", "did you mean 'yard'"),
        (
            world(places={"yard": {"tiles": [".x"], "spawn": [0, 0]}}),
            "places.yard.tiles[0]",
            "'x' at x = 1",
        ),
        (
            world(places={"yard": {"tiles": ["." * 4097], "spawn": [0, 0]}}),
            "places.yard.tiles[0]",
            "4,096",
        ),
        (
            world(places={"yard": {"tiles": YARD, "spawn": [0, 0]}}),
            "places.yard.spawn",
            "nobody can stand",
        ),
        (
            world(places={"yard": {"tiles": ["." * 1024] * 1025, "spawn": [0, 0]}}),
            "places",
            "1,048,576",
        ),
        (with_object("prop", size=(9, 1)), "objects.it.size", "only an area"),
        (world({"my lamp": prop(None)}), "objects", "cannot be an id"),
        (with_object("prop", (2, 2)), "places.yard.spawn", "'it' stands at"),
        (with_object("prop", (6, 1)), "objects.lamp.at", "'it' stands at"),
        (with_object("prop", (-1, 2)), "objects.it.at", "outside"),
        (with_object("prop", look="lantren"), "objects.it.look", "did you mean 'lantern'"),
        (with_object("prop", behaviour={}), "objects.it", "behavior"),
        (with_object("door", (0, 0)), "objects.it.at", "nobody can walk"),
        (
            with_object("door", requires={"active": ["lamp"]}),
            "objects.it.requires.active[0]",
            "never active",
        ),
        (
            with_object("door", requires={"carrying": ["lamp"]}),
            "objects.it.requires.carrying[0]",
            "no item",
        ),
        (with_object("gate", opens_when={}), "objects.it.opens_when", "a gate opens by"),
        (with_object("plate", notifies=["lamp"]), "objects.it.notifies", "no onEvent hook"),
        (
            with_object("portal", to={"place": "yard", "at": [0, 0]}),
            "objects.it.to.at",
            "nobody can stand",
        ),
        (with_object("chest", holds={"lamp": {}}), "objects.it.holds.lamp", "has this id"),
        (
            world(jobs={"ask": {"result": {"type": "integer", "min": 0.5}}}),
            "jobs.ask.result.min",
            "whole",
        ),
    ],
)
def test_a_wrong_world_is_refused_with_its_path(data, path, text):
    with pytest.raises(Invalid) as caught:
        Room.config(data)
    assert (caught.value.path.startswith(path), text in caught.value.problem) == (True, True), str(
        caught.value
    )


def test_a_newer_world_says_so():
    with pytest.raises(tickreel.Unsupported, match="update Tickreel"):
        Room.config(world(format=2))


@pytest.mark.parametrize("seed", range(3))
def test_with_bots_changes_are_complete_items_are_kept_and_any_tick_restores(seed):
    config, random = Garden.config(GARDEN), Random(seed)
    run = tickreel.Run(Garden, config=config, seed=seed, executors={"oracle": str})
    room, plays = run.sim, bots_in(run.sim, 6, seed)
    rebuilt, kinds = decode(encode(room.snapshot())), Counter()
    for _ in range(1500):
        run.wait()
        inputs = next_inputs(plays)
        receipts = run.step(inputs)
        kinds.update(
            each["kind"] for each, receipt in zip(inputs, receipts, strict=True) if receipt.accepted
        )
        state = room.snapshot()
        changes = {
            path: row if row is tickreel.REMOVED else decode(encode(row))
            for path, row in room.changes().items()
        }
        assert (rebuilt := apply_changes(rebuilt, changes)) == state
        for pose in state["poses"].values():
            corners = [
                (round(pose["x"] + x), round(pose["y"] + y))
                for x in (-0.29, 0.29)
                for y in (-0.29, 0.29)
            ]
            assert not any(room.is_blocked(pose["place"], *corner) for corner in corners)
        carried = [item for traveler in state["travelers"].values() for item in traveler["satchel"]]
        stored = state["objects"].get("chest", {"holds": ["coin"]})["holds"]
        lying = [name for name in ("torch", "moonflower") if name not in state["objects"]]
        assert sorted(carried + stored + lying) == ["coin", "moonflower", "torch"]
        if random.random() < 0.01:
            run.reconfigure(config)
            assert encode(run.sim.snapshot()) == encode(state)
            room.__dict__ = run.sim.__dict__  # the bots play on with the restored room
    assert kinds["interact"] > 10


def test_an_idle_tick_changes_nothing_and_a_step_only_one_pose():
    table = Table(world({f"lamp{x}": prop({"kind": "touch-glow"}, (x, 5)) for x in range(1, 8)}))
    table.idle()
    assert table.run.sim.changes() == {}
    table.send("move", dx=1, dy=0)
    assert list(table.run.sim.changes()) == [("poses", "ada")]


@pytest.mark.parametrize("sample", ["lantern", "garden"])
def test_a_sample_tells_its_story_and_verifies_with_nothing_given(sample, tmp_path):
    driver_of(sample).record(tmp_path / "a.reel")
    report = tickreel.verify(tmp_path / "a.reel")
    assert (report.verdict, report.program.same_source, report.jobs_pending) == (
        "verified",
        True,
        0,
    )
    assert [job.outcome for job in report.jobs] == ["ok", "ok"]
    with tickreel.open(tmp_path / "a.reel") as replay:
        state = replay.state(report.ticks)
    assert state["behaviors"]["lantern"]["state"] == {"count": 3, "lit": True}
    assert not any(pose["walking"] for pose in state["poses"].values())
    if sample == "garden":
        assert state["objects"]["chest"] == {"holds": ["moonflower"], "owner": "ada"}
        assert {pose["place"] for pose in state["poses"].values()} == {"court"}


def test_a_dict_is_measured_as_its_shortest_file(monkeypatch):
    data = {"format": 1, "name": "é", "places": {"yard": {"spawn": [0, 0], "tiles": ["."]}}}
    size = len(json.dumps(data, separators=(",", ":"), ensure_ascii=False).encode())
    monkeypatch.setattr("tickreel.room.world.reading.MAX_FILE_BYTES", size)
    Room.config(data)
    with pytest.raises(Invalid, match="larger than"):
        Room.config({**data, "name": "éé"})
