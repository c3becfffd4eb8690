"""Looking at a host, and storing it."""

import json

import pytest
from puppets import advance, ask, fault_of, idle, nothing, puppets, started, toggle, write

from tickreel import Unsupported, UsageError
from tickreel.chart import Chart, Claim, Host, Layer, Operator, Section, Slot, State, Transition


def test_the_committed_snapshot_is_immutable():
    host = started(toggle(), id="ada", history=2, restore=nothing)
    host.step(0.5, [ask("a", "go")])
    seen = host.inspect()
    digest = hash(seen)
    host.step(0.25, [advance("b", 0.5)])
    assert (hash(seen), seen.actor, seen.frame.tick) == (digest, "ada", 1)
    assert seen.layers == (("main", ("b",), 2, 0, 0, "go"),)
    assert host.inspect().layers == (("main", ("b",), 2, 0.25, 0.5, None),)


def test_the_snapshot_of_a_faulted_host_shows_the_last_commit():
    host = started(toggle())
    host.step(1)
    before = host.inspect()
    fault = fault_of(host.step, 1, [advance("a", 0.5), ask("a", "nowhere")])
    assert host.inspect() == before._replace(fault=fault, diagnostics=(str(fault),))


def traced(capacity):
    ways = [
        Transition("low", "a"),
        Transition("high", "b", 1),
        Transition("late", "b", 2, [], (9, None)),
    ]
    states = [State("a", ways, writes=["grab"]), State("b")]
    grab = Section({"what": None}, discrete=True)
    chart = Chart("c", states, sections={"grab": grab}, context={"hands": Slot()})
    parts = {"sections": ["grab"], "emits": ["e"], "claims": [Claim("hands", "grab")]}
    operators = [Operator(id, lambda work: work.emit("e", "secret"), **parts) for id in "xy"]
    host = started(puppets(chart), operators=operators, trace=capacity)
    asks = [ask("a", name) for name in ("late", "high", "low")]
    host.step(1, [*asks, write("a", "grab", what="secret")])
    return host


def test_the_trace_has_identities_in_the_stated_order():
    assert traced(100).trace() == [
        (1, "inputs", None, None, None, None),
        (1, "candidate", "main", "a", "low", None),
        (1, "candidate", "main", "a", "high", None),
        (1, "winner", "main", "a", "high", None),
        (1, "section", "grab", "a", None, None),
        (1, "ran", "x", None, None, None),
        (1, "denied", "y", None, None, None),
        (1, "commit", None, None, None, 1),
        (1, "path", "main", "b", None, None),
        (1, "sequence", None, None, None, 1),
        (1, "published", "e", None, None, 1),
    ]


def test_the_trace_is_bounded():
    assert traced(0).trace() == []
    assert traced(3).trace() == traced(100).trace()[-3:]


def test_the_trace_has_filters():
    host = traced(100)
    assert [entry.kind for entry in host.trace(transition="high")] == ["candidate", "winner"]
    assert [entry.kind for entry in host.trace(state="b")] == ["path"]
    assert host.trace(state="b", transition="high") == []


def saver():
    chart = toggle(context={"gold": Slot(0), "mood": Slot("calm", save=False)})

    def earn(work):
        work.write("gold", work.context["gold"] + 1)
        work.write("mood", "giddy")

    return Host(chart, operators=[Operator("o", earn, writes=["gold", "mood"])])


def saved_game():
    with saver() as host:
        host.step(1, [ask("a", "go")])
        host.step(1, [advance("b", 0.5)])
        return json.loads(json.dumps(host.save()))


def test_the_durable_projection_goes_on_in_another_host():
    host = saver()
    host.start(saved_game())
    assert dict(host.context) == {"gold": 2, "mood": "calm"}
    host.step(1)
    assert (host.memory("b"), host.inspect().time) == ({"updates": 2}, 3)
    assert host.inspect().layers == (("main", ("b",), 2, 2, 0.5, None),)


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ("format", None),
        ("frame", []),
        ("frame.time", "noon"),
        ("frame.tick", -1),
        ("frame.claims", {"gold": ["o", "b"]}),
        ("frame.layers", {}),
        ("frame.layers.main.state", "c"),
        ("frame.layers.main.progress", 2),
        ("frame.layers.main.via", ["a", "fly"]),
        ("frame.layers.main.memory", {"b": 3}),
    ],
)
def test_a_damaged_save_does_not_start(path, value):
    host, saved = saver(), saved_game()
    part, (*steps, last) = saved, path.split(".")
    for step in steps:
        part = part[step]
    part[last] = value
    with pytest.raises(UsageError, match=r"not what host\.save\(\) gave"):
        host.start(saved)
    assert host.lifecycle == "created"


@pytest.mark.parametrize("state", ["parent", "high"])
def test_a_save_names_a_leaf_of_each_layer(state):
    low = Layer("low", [State("parent", states=[State("leaf")])])
    chart = puppets(Chart("c", layers=[low, Layer("top", [State("high")])]))
    saved = started(chart).save()
    saved["frame"]["layers"]["low"]["state"] = state
    with pytest.raises(UsageError, match="missing or wrong"):
        Host(chart).start(saved)


def test_a_newer_save_asks_for_an_update():
    with pytest.raises(Unsupported, match="update Tickreel"):
        saver().start(saved_game() | {"format": 2})


def test_what_is_stored_opens_only_under_the_same_fingerprint():
    host = started(toggle())
    with pytest.raises(UsageError, match="keep the older declaration"):
        Host(idle()).start(host.save())
    with pytest.raises(UsageError, match="keep the older declaration"):
        Host(idle()).restore(host.snapshot())


def test_a_save_and_a_snapshot_do_not_pass_for_each_other():
    host = started(toggle())
    with pytest.raises(UsageError, match=r"host\.save\(\)"):
        Host(host.chart).start(host.snapshot())
    with pytest.raises(UsageError, match=r"host\.snapshot\(\)"):
        host.restore(host.save())


@pytest.mark.parametrize("history", [0, 2])
def test_a_snapshot_is_not_cut_down_to_a_shorter_ring(history):
    host = started(idle(), history=8, restore=nothing)
    for _ in range(3):
        host.step(1)
    other = Host(host.chart, history=history, restore=nothing)
    with pytest.raises(UsageError, match="pass history=3"):
        other.restore(host.snapshot())
    assert other.lifecycle == "created"


def test_a_snapshot_has_the_trace():
    host = traced(100)
    before = host.trace()
    host.restore(host.snapshot())
    assert host.trace() == before


def test_asking_for_an_unknown_state_is_a_mistake():
    with pytest.raises(UsageError, match="no state 'c'"):
        started(toggle()).is_in("c")


@pytest.mark.parametrize("misspelt", [{"state": "aa"}, {"transition": "goo"}])
def test_a_misspelt_filter_is_not_an_empty_trace(misspelt):
    with pytest.raises(UsageError, match="did you mean"):
        started(toggle(), trace=8).trace(**misspelt)
