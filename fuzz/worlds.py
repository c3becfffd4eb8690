"""Scripts, graphs and worlds: each that is accepted is also played."""

import contextlib
import json
import zlib
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import generated_scripts
import graphs
import rooms
from test_generated_bodies import generated_world, with_joints

from fuzz.playing import play, play_edited
from fuzz.samples import documented, sample_worlds
from fuzz.target import Target
from fuzz.trees import as_json, json_mutator, mutated, slots_of
from tickreel.errors import Unsupported
from tickreel.room.behavior.graphs import bind_package, pack
from tickreel.room.behavior.profiles import GraphPackage
from tickreel.room.behavior.trial import bind_alone, touch_repeatedly
from tickreel.room.samples.garden.operator import Garden
from tickreel.script import Grants
from tickreel.script.graph.checks import idle_nodes
from tickreel.script.graph.titles import title_of
from tickreel.sim.authored import Invalid, read_json

_MAX_BYTES = 2**20
# Keys that the samples leave at their defaults, which a mutation could hardly guess.
_RARE_OBJECTS = {
    "raft": {"kind": "platform", "at": [1, 1], "path": [[2, 0, 1], [2, 2]], "loop": True}
    | {"height": 0.2, "cargo": True, "speed": 9, "pause": 0, "runs_when": {"occupied": ["mat"]}},
    "bar": {"kind": "sliding-gate", "at": [6, 1], "path": [[0, 2]], "size": [1, 1]},
    "box": {"kind": "crate", "at": [4, 2], "mass": 1, "friction": 0.1, "velocity": [9, -3]}
    | {"cargo": True},
    "mat": {"kind": "area", "at": [1, 1], "size": [4, 3], "notifies": []},
    "arch": {"kind": "portal", "at": [2, 3], "to": {"place": "yard", "cargo_at": [3, 5]}},
    "bin": {"kind": "chest", "at": [1, 3], "claimable": True, "capacity": 2, "holds": {"pin": {}}},
}
_FIGHTER = {"at": [5, 3], "speed": 8, "patrol": [[1, 1], [7, 5]], "pause": 0, "keepsake": "fang"}
_FIGHTER["combat"] = {"health": 20, "damage": 100, "sight": 5, "leash": 3, "windup": 0.1}
_FIGHTER["combat"] |= {"recovery": 0.1, "respawn": 1}
_ABILITY = {"cost": 0, "channel": 0.1, "cooldown": 0, "damage": 20, "range": 9}
_CRATES = {
    "box": {"kind": "crate", "at": [3, 2], "velocity": [9, -3], "cargo": True},
    "plank": {"kind": "crate", "at": [5, 3], "size": [2, 1], "mass": 3, "velocity": [0, 5]},
    "raft": {"kind": "platform", "at": [1, 1], "path": [[2, 0, 1], [0, 2]], "speed": 9},
}
_JOINTS = {
    "tow": {"kind": "rope", "body": "box", "to": "raft", "length": 4},
    "pin": {"kind": "hinge", "body": "plank", "to": [5, 3]},
    "knee": {"kind": "hinge", "body": "box", "to": "plank", "at": [4, 3]},
}


@cache
def all_worlds() -> list[Any]:
    fighting: dict[str, Any] = {"characters": {"wolf": _FIGHTER}, "keepsakes": {"fang": {}}}
    rare = rooms.world(_RARE_OBJECTS, **fighting)
    address, package = pack(graphs.THIRD_TOUCH)
    lamp = rooms.prop({"kind": "graph-response", "package": address})
    made = [{**rare, "ability": _ABILITY, "retired": ["old"]}]
    made += [rooms.world({"lamp": lamp}, packages={address: package})]
    made += [generated_world(Random(seed)) for seed in range(3)]
    for engine in ("built-in", "pymunk"):
        chance = Random(engine)
        made += [with_joints(generated_world(chance), chance) | {"engine": engine}]
        made += [rooms.world(_CRATES, joints=_JOINTS, engine=engine, **fighting)]
    return [*sample_worlds(), *documented("places"), *json.loads(as_json(made))]


@cache
def _scripts() -> list[Any]:
    """Whole behaviors, so that state, jobs and grants are mutated too."""
    found = [holder[key] for holder, key in slots_of(all_worlds()) if key == "behavior"]
    grants = Grants(
        hooks=["onInteract"], writes=["MaterialSelection"], events=["rang"], jobs=["ask"]
    )
    sources = [generated_scripts.generate(seed, grants) for seed in range(12)] + documented("hooks")
    granted = {"kind": "async-response", "emits": ["rang"], "jobs": ["ask"]}
    made = [{**granted, "script": each} for each in sources]
    return [each for each in found if "script" in each] + made


@cache
def _graphs() -> list[Any]:
    return [graphs.THIRD_TOUCH, *(graphs.generated(Random(seed)) for seed in range(12))]


@cache
def _surroundings() -> dict[str, Any]:
    """The jobs and blueprints that the samples' scripts name."""
    declared: dict[str, Any] = {"jobs": {"ask": {}}, "blueprints": {}}
    for world in sample_worlds():
        for key, names in declared.items():
            names.update(world.get(key, {}))
    return declared


def check_world(data: bytes, scratch: Path) -> None:
    chance = Random(zlib.crc32(data))
    if (config := _config_of(data)) is None:
        return
    engine = play(Garden, config, chance, 30)
    if edited := _config_of(as_json(mutated(json.loads(data), chance))):
        play_edited(engine, Garden, edited, chance)


def check_script(data: bytes, scratch: Path) -> None:
    try:
        behavior = read_json(data, max_bytes=_MAX_BYTES)
    except Invalid:
        return
    _try_alone(behavior.get("script") if isinstance(behavior, dict) else behavior)
    _play_on_a_prop(behavior)


def check_graph(data: bytes, scratch: Path) -> None:
    try:
        graph = read_json(data, max_bytes=_MAX_BYTES)
        address, package = pack(graph)
    except Invalid:
        return
    bound = bind_package(address, GraphPackage(**package)).graph
    assert bound is not None
    idle_nodes(bound)
    for node in bound.nodes.values():
        title_of(node)
    _try_alone(graph)
    _play_on_a_prop({"kind": "graph-response", "package": address}, packages={address: package})


def _config_of(data: bytes) -> dict[str, Any] | None:
    try:
        world = read_json(data, max_bytes=_MAX_BYTES)
        return Garden.config(world) if isinstance(world, dict) else None
    except (Invalid, Unsupported):
        return None


def _try_alone(source: Any) -> None:
    behavior = None
    with contextlib.suppress(Invalid):
        behavior = bind_alone(source, for_touches=True)
    if behavior is not None:
        list(touch_repeatedly(behavior, 3, seed=0))


def _play_on_a_prop(behavior: Any, **rest: Any) -> None:
    field = {"tiles": ["." * 16] * 8, "spawn": [2, 2]}
    area = {"kind": "area", "at": [2, 2], "notifies": ["lamp"]}
    # Only some behaviors can be notified.
    for sensors in ({"area": area}, {}):
        objects = {"lamp": rooms.prop(behavior), **sensors}
        data = as_json(rooms.world(objects, places={"yard": field}, **_surroundings(), **rest))
        if config := _config_of(data):
            play(Garden, config, Random(zlib.crc32(data)), 8)
            return


def _target(documents: Any, check: Any) -> Target:
    return Target(lambda _: [as_json(each) for each in documents()], json_mutator(documents), check)


WORLD = _target(all_worlds, check_world)
SCRIPT = _target(_scripts, check_script)
GRAPH = _target(_graphs, check_graph)
