"""Files with millions of values are refused before those are built, or looked at one by one."""

import json
import resource
import subprocess
import sys

import pytest
from rooms import COUNT_UP, script

from tickreel.errors import Unsupported
from tickreel.room import Invalid, Room
from tickreel.room.world.reading import parse_document
from tickreel.sim.authored import read_json
from tickreel.tiled import MapError, load

YARD = {"format": 1, "places": {"yard": {"tiles": ["." * 60] * 60, "spawn": [59, 59]}}}
MANY = [0] * 70_000


def prop(**behavior):
    return {"kind": "prop", "at": [0, 0], "behavior": {"kind": "custom-response", **behavior}}


@pytest.mark.parametrize(("command", "key"), [("check", "places"), ("try", "hooks")])
def test_thirty_megabytes_of_empty_arrays_give_a_message_in_little_memory(command, key, tmp_path):
    (tmp_path / "big.json").write_text(f'{{"format": 1, "{key}": [{"[]," * 10_000_000}[]]}}')
    done = subprocess.run(
        [sys.executable, "-m", "tickreel", command, tmp_path / "big.json"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29)),
        capture_output=True,
        text=True,
    )
    assert done.returncode in (1, 2)
    assert "more than 4,000,000 values" in " ".join((done.stdout + done.stderr).split())


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ({"states": MANY * 8}, "more than 524,288 values"),
        ({"objects": dict.fromkeys(range(70_000))}, "objects: must have at most 20000 entries"),
        ({"objects": {"a": prop(script=[MANY])}}, r"objects\.a\.behavior\.script: this holds"),
        ({"objects": {"a": prop(configuration={"b": MANY})}}, "configuration: this holds"),
        (YARD | {"packages": {"a": {"graph": MANY}}}, r"packages\.a: this holds"),
    ],
)
def test_a_size_is_refused_before_any_value_is_checked(document, message):
    with pytest.raises(Invalid, match=message):
        parse_document(json.dumps({"a": float("nan"), **document}))


def test_a_large_world_of_a_newer_format_asks_for_an_update():
    with pytest.raises(Unsupported, match="format 2"):
        parse_document(json.dumps({"format": 2, "objects": MANY}))


def test_many_values_are_no_mistake_in_themselves():
    lamp = prop(script=script(onInteract=[COUNT_UP] * 8))
    world = YARD | {"objects": {f"o{n}": lamp | {"at": [n % 60, n // 60]} for n in range(400)}}
    world["jobs"] = {"ask": {"request": {"default": MANY}}}
    assert Room.config(world)["world"] == world
    assert len(read_json(json.dumps(MANY * 8), max_bytes=2**21)) == 560_000


@pytest.mark.parametrize(
    "text",
    [
        "<map><group><objectgroup>" + "<object/>" * 100_001 + "and then no XML",
        json.dumps({"layers": [{"type": "group", "layers": [{"objects": [0] * 100_001}]}]}),
    ],
    ids=["xml", "json"],
)
def test_the_objects_of_a_map_are_counted_before_they_are_read(text, tmp_path):
    (tmp_path / "map").write_text(text)
    with pytest.raises(MapError, match="more than 100,000 objects"):
        load(tmp_path / "map")
