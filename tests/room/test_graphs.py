import copy
from random import Random

import pytest
from graphs import THIRD_TOUCH, evaluate, generated, graph
from rooms import Table, prop, world

import tickreel
from tickreel.room import Invalid, Room
from tickreel.room.behavior.graphs import bind_graph, pack

NUMBER = {"n": {"type": "number"}}
TOUCH = {"kind": "touch", "next": "a"}


def with_graph(data, **objects):
    address, package = pack(data)
    lamp = prop({"kind": "graph-response", "package": address})
    return world({"lamp": lamp, **objects}, packages={address: package})


def changed(data, node, **fields):
    return {**data, "nodes": {**data["nodes"], node: {**data["nodes"][node], **fields}}}


@pytest.mark.parametrize("seed", range(120))
def test_a_generated_graph_does_what_walking_it_does(seed):
    random = Random(seed)
    data = generated(random)
    notifies = ["lamp"] if "area" in data["nodes"] else []
    plate = {"kind": "plate", "at": [2, 3], "notifies": notifies}
    table = Table(with_graph(data, plate=plate))
    memories = {name: each["default"] for name, each in data["memories"].items()} | {"lit": False}
    evaluate(data, memories, "spawn", {})
    is_on = False
    for _ in range(10):
        if random.random() < 0.5:
            who = random.choice(["ada", "ben"])
            table.touch(traveler=who)
            evaluate(data, memories, "touch", {"actor": who, "action": "touch"})
        else:
            is_on = not is_on
            table.walk(0, 1 if is_on else -1, 5)
            counts = {"occupants": int(is_on), "entered": int(is_on), "exited": int(not is_on)}
            evaluate(data, memories, "area", {"occupied": is_on, **counts})
        assert table.binding()["state"] == memories
        assert table.shown("lamp").get("active", False) == memories["lit"]
    assert "faults" not in table.binding()


def test_three_touches_by_two_travelers_open_a_gate_and_verify(tmp_path):
    gate = {"kind": "gate", "at": [4, 4], "opens_when": {"active": ["lamp"]}}
    table = Table(with_graph(THIRD_TOUCH, gate=gate), path=tmp_path / "run.reel")
    for traveler in ("ada", "ben", "ada"):
        assert not table.shown("gate")
        table.touch(traveler=traveler)
    assert table.shown("gate") == {"open": True}
    memories, drawing, *_ = table.run.sim.inspect("lamp")
    assert memories.rows == {"count": 3, "lit": True}
    assert ("If count ≥ 3", "Activate", "then") in drawing.edges
    table.run.close()
    assert tickreel.verify(tmp_path / "run.reel").verdict == "verified"


def test_moving_a_node_keeps_the_memories_and_changing_logic_resets_them():
    table = Table(with_graph(THIRD_TOUCH))
    for _ in range(3):
        table.touch()
    moved = {**THIRD_TOUCH, "layout": {"touch": [5, 5]}}
    assert pack(moved)[0] != pack(THIRD_TOUCH)[0]
    table.edit(with_graph(moved))
    assert table.binding()["state"] == {"count": 3, "lit": True}
    table.edit(with_graph(changed(moved, "enough", right=2)))
    assert table.binding()["state"] == {"count": 0, "lit": False}
    assert not table.shown("lamp")


def test_a_graph_in_a_world_file_needs_no_package():
    table = Table(world({"lamp": prop({"kind": "graph-response", "graph": THIRD_TOUCH})}))
    table.touch()
    assert table.binding()["revision"] == bind_graph(THIRD_TOUCH).revision
    assert table.binding()["state"]["count"] == 1


@pytest.mark.parametrize(
    ("steps", "value", "blamed"),
    [
        (("source", "hooks", "onInteract", 3, "value"), 7, ".source"),
        (("state", "count", "type"), "integer", ".state"),
        (("state", "count", "default"), 2, ".state"),
        (("state", "lit", "default"), 0, ".state"),
        (("graph", "nodes", "add", "value"), 2, ".source"),
        (("graph", "layout", "add"), [1, 1], ""),
    ],
)
def test_a_package_that_does_not_match_its_graph_is_refused(steps, value, blamed):
    data = copy.deepcopy(with_graph(THIRD_TOUCH))
    [(address, part)] = data["packages"].items()
    for step in steps[:-1]:
        part = part[step]
    part[steps[-1]] = value
    with pytest.raises(Invalid) as caught:
        Room.config(data)
    assert caught.value.path.replace('["', ".").replace('"]', "") == f"packages.{address}{blamed}"


def chain(length, node, events=("touch",), memories=NUMBER):
    nodes = {event: {"kind": event, "next": "n0"} for event in events}
    output = "then" if node["kind"] == "if" else "next"
    for number in range(length):
        following = {output: f"n{number + 1}"} if number + 1 < length else {}
        nodes[f"n{number}"] = {**node, **following}
    return graph(memories, **nodes)


ADD = {"kind": "add", "memory": "n", "value": 1}
TEST = {"kind": "if", "left": {"memory": "n"}, "is": "eq", "right": 0}
TWELVE = {f"m{number}": {"type": "text"} for number in range(11)} | NUMBER


def test_the_largest_graph_fits():
    table = Table(with_graph(chain(31, ADD, memories=TWELVE)))
    table.touch()
    assert table.binding()["state"]["n"] == 31
    bind_graph(chain(31, TEST, memories=TWELVE))


@pytest.mark.parametrize(
    ("data", "path", "words"),
    [
        (chain(32, ADD), "nodes", "32"),
        (graph(TWELVE | {"more": {"type": "text"}}, t={"kind": "touch"}), "memories", "12"),
        (chain(29, TEST, ("touch", "spawn", "area")), "nodes.n21", "512 nodes"),
        (graph(a={"kind": "activate"}), "nodes", "nothing starts"),
        (graph(a={"kind": "touch"}, b={"kind": "touch"}), "nodes.b", "already"),
        (graph(t=TOUCH), "nodes.t.next", "no node"),
        (graph(t=TOUCH, a={"kind": "activate", "next": "t"}), "nodes.a.next", "is an event"),
        (graph(t=TOUCH, a={"kind": "activate", "next": "a"}), "nodes.a", "circle"),
        (graph(t=TOUCH, a=ADD), "nodes.a.memory", "no memory"),
        (graph(t=TOUCH, a={**ADD, "memory": "lit"}), "nodes.a.memory", "needs a number"),
        (graph(NUMBER, t=TOUCH, a={**ADD, "value": True}), "nodes.a.value", "not a boolean"),
        (graph(NUMBER, t=TOUCH, a={**ADD, "value": {}}), "nodes.a.value", "either"),
        (graph(NUMBER, t=TOUCH, a={**ADD, "value": 1e13}), "nodes.a.value", ""),
        (graph(NUMBER, t=TOUCH, a={"kind": "toggle", "memory": "n"}), "nodes.a.memory", "boolean"),
        (graph(NUMBER, t=TOUCH, a={**TEST, "right": "0"}), "nodes.a.right", "not text"),
        (
            graph(t=TOUCH, a={"kind": "if", "left": "a", "is": "lt", "right": "b"}),
            "nodes.a.is",
            "only numbers",
        ),
        (graph(t=TOUCH, a={"kind": "set-finish", "value": 1}), "nodes.a.value", "a boolean"),
        (graph({"n": {"type": "number", "default": ""}}, t=TOUCH), "memories.n.default", "number"),
        (graph({"lit": {"type": "boolean"}}, t=TOUCH), "memories.lit", "another name"),
        (graph({"my n": {"type": "text"}}, t=TOUCH), 'memories["my n"]', "cannot be a name"),
        (
            graph(
                t=TOUCH,
                e={"kind": "area", "next": "a"},
                a={"kind": "activate", "next": "b"},
                b={"kind": "set-finish", "value": {"event": "occupied"}},
            ),
            "nodes.b.value",
            "the touch event can reach this node",
        ),
    ],
)
def test_a_wrong_graph_is_refused_at_its_node(data, path, words):
    with pytest.raises(Invalid) as caught:
        bind_graph(data)
    assert caught.value.path == path
    assert words in caught.value.problem


def test_a_fault_names_its_node_and_keeps_nothing():
    data = changed(THIRD_TOUCH, "add", value=6e11)
    table = Table(with_graph(data))
    assert table.touch().accepted
    assert not table.touch().accepted
    assert table.binding()["fault"]["path"] == "nodes.add"
    assert table.binding()["state"]["count"] == 6e11
    assert table.run.sim.inspect("lamp")[1].active == ["Add 600000000000 to count"]


def test_a_gate_with_null_stays_shut():
    table = Table(world({"gate": {"kind": "gate", "at": [3, 2], "opens_when": None}}))
    assert table.touch("gate") == (False, "nothing opens it")
