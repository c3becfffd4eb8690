"""Charts in Python and in JSON, their mistakes, and their limits."""

import json

import pytest
from puppets import started

from tickreel import Unsupported, UsageError
from tickreel.chart import Chart, Event, Invalid, Layer, Section, Slot, State, Transition
from tickreel.chart.model.spec import MAX_DEPTH, MAX_FILE_BYTES, MAX_LAYERS, MAX_STATES

GUARD = {
    "format": 1,
    "name": "guard",
    "layers": [
        {
            "name": "legs",
            "states": [
                {
                    "name": "walk",
                    "writes": ["move"],
                    "config": {"speed": 2, "gait": "slow"},
                    "transitions": [{"name": "rest", "to": "sit", "seconds": [1, None]}],
                },
                {"name": "sit", "passive": True},
            ],
        }
    ],
    "sections": {"move": {"fields": {"x": 0}, "discrete": True}},
    "context": {"health": {"default": 3, "save": False}},
    "events": [{"name": "hit", "reliable": True}],
}


def guard():
    rest = Transition("rest", "sit", seconds=(1.0, None))
    walk = State("walk", [rest], writes=["move"], config={"gait": "slow", "speed": 2.0})
    return Chart(
        "guard",
        layers=[Layer("legs", [walk, State("sit", passive=True)])],
        sections={"move": Section({"x": 0}, discrete=True)},
        context={"health": Slot(3, save=False)},
        events=[Event("hit", reliable=True)],
    )


def load(**keys):
    return Chart.load({"format": 1, "name": "c", **keys})


def leaf(*transitions, **keys):
    edges = [{"name": "go", "to": "a", **each} for each in transitions]
    return {"name": "a", "transitions": edges, **keys}


def named(count, prefix="s"):
    return [{"name": f"{prefix}{number}"} for number in range(count)]


def tower(levels):
    return [{"name": f"level{levels}", "states": tower(levels - 1)}] if levels else []


def layers(count):
    return [each | {"states": named(1, each["name"] + "-")} for each in named(count)]


def test_json_and_python_give_equal_fingerprints(tmp_path):
    path = tmp_path / "guard.json"
    path.write_text(guard().to_json())
    assert json.loads(path.read_text()) == GUARD
    assert Chart.load(path).fingerprint == Chart.load(GUARD).fingerprint == guard().fingerprint


def test_a_fingerprint_stays_the_same_between_versions():
    assert guard().fingerprint == "d8ba7b40edf365ca"


def test_defaults_and_the_short_form_leave_the_fingerprint_alone():
    spelt_out = [{"name": "main", "states": [leaf({"priority": 0}, writes=[], passive=False)]}]
    assert load(layers=spelt_out, domain="main").fingerprint == load(states=[leaf({})]).fingerprint


def test_every_difference_changes_the_fingerprint():
    edges = [{}, {"priority": 1}, {"when": ["x"]}, {"seconds": [0, 1]}, {"progress": [0, 1]}]
    charts = [load(states=[leaf(edge)]) for edge in edges]
    charts += [load(states=named(1), context={"x": {"default": v}}) for v in (None, 0, False)]
    assert len({chart.fingerprint for chart in charts}) == len(charts)


def test_a_chart_is_compiled_once():
    default, states = [1], [State("a", passive=True)]
    chart = Chart("c", states, context={"x": Slot(default)})
    chart.captured("x")(lambda graph: None)
    default.append(2)
    states.insert(0, State("b", passive=True))
    host = started(chart)
    assert (host.state, host.context["x"]) == ("a", [1])


EDGE = "states[0].transitions[0]"
PARENT = {"name": "p", "states": named(1)}
TWO_LAYERS = [{"name": "x", "states": [leaf({"to": "s0"})]}, {"name": "y", "states": named(1)}]
MISTAKES = [
    ({}, "", 'either "states" or "layers"'),
    ({"states": named(1), "layers": layers(1)}, "", 'either "states" or "layers"'),
    ({"layers": layers(1) * 2}, "layers[1]", "another layer"),
    ({"layers": [{"name": "x", "states": []}]}, "layers[0].states", "1"),
    ({"layers": [layers(1)[0] | {"initial": "z"}]}, "layers[0].initial", "no state"),
    ({"layers": TWO_LAYERS}, f"layers[0].{EDGE}.to", "in another layer"),
    ({"states": [{"name": "a\tb"}]}, "states[0].name", "no line break, tab or other control"),
    ({"states": named(1), "context": {"": {}}}, 'context[""]', "must have 1 to 64 characters"),
    ({"states": [PARENT, *named(1)]}, "states[1].name", "unique"),
    ({"states": [PARENT | {"initial": "p"}]}, "states[0].initial", "directly inside"),
    ({"states": [leaf(initial="a")]}, "states[0].initial", "directly inside"),
    ({"states": [leaf({}, states=named(1))]}, "states[0].transitions", "only a leaf"),
    ({"states": [leaf({}, passive=True)]}, "states[0].passive", "no logic"),
    ({"states": [leaf(writes=["move"])]}, "states[0].writes[0]", 'no section "move"'),
    ({"states": [leaf(transition=[])]}, "states[0].transition", '"transitions"'),
    ({"states": [leaf({"to": "A"})]}, f"{EDGE}.to", 'did you mean "a"'),
    ({"states": [leaf({"to": "p"}), PARENT]}, f"{EDGE}.to", "no leaf"),
    ({"states": [leaf({"priority": "high"})]}, f"{EDGE}.priority", "number"),
    ({"states": [leaf({}, {"priority": 1})]}, "states[0].transitions[1]", 'called "go" too'),
    ({"states": [leaf({"seconds": [2, 2]})]}, f"{EDGE}.seconds", "ends after its start"),
    ({"states": [leaf({"seconds": [-1, None]})]}, f"{EDGE}.seconds", "from 0 on"),
    ({"states": [leaf({"progress": [0, 2]})]}, f"{EDGE}.progress", "from 0 to 1"),
    ({"states": [leaf({"progress": [2, None]})]}, f"{EDGE}.progress", "from 0 to 1"),
    ({"states": named(1), "intents": ["input"]}, "intents", "leave it out"),
    ({"states": named(1), "intents": ["aim", "aim"]}, "intents[1]", "another intent"),
    ({"states": named(1), "events": [{"name": "e", "intent": "i"}]}, "events[0].intent", "no int"),
    ({"states": named(1), "events": [{"name": "e"}] * 2}, "events[1]", "already"),
    ({"states": named(1), "events": [{"name": "e", "capacity": 0}]}, "events[0].capacity", "1"),
]


@pytest.mark.parametrize(("keys", "path", "problem"), MISTAKES)
def test_a_mistake_is_named_with_its_path(keys, path, problem):
    with pytest.raises(Invalid) as raised:
        load(**keys)
    assert raised.value.path == path
    assert problem in raised.value.problem


def test_priorities_are_unique_among_the_transitions_of_a_leaf():
    load(states=[leaf({}), leaf({}, name="b")])
    with pytest.raises(Invalid, match=r'transitions\[1\]\.priority: "go" has priority 0 too'):
        load(states=[leaf({}, {"name": "run"})])


def test_events_of_one_name_share_their_lane():
    events = [{"name": "e"}, {"name": "e", "intent": "aim", "reliable": True}]
    with pytest.raises(Invalid, match=r"events\[1\]: .* make them equal"):
        load(states=named(1), intents=["aim"], events=events)


@pytest.mark.parametrize(
    ("declared", "problem"),
    [
        ({"states": State("a")}, "^states: "),
        ({"states": None}, "^states: "),
        ({"states": [State("a")], "sections": ["move"]}, "^sections: "),
        ({"states": [State("a", writes="move")]}, r"^states\[0\]\.writes: "),
        ({"states": [{"name": "a"}]}, "for dicts, use Chart.load"),
        ({"states": [State("a", config={"x": {1}})]}, "it has a set"),
        ({"states": [State("a", config={1: 2})]}, "the key 1 is no string"),
        ({"states": [State("a", config={"x": [{1: 2}]})]}, "the key 1 is no string"),
        ({"states": [State("a", config={"x": Slot()})]}, "it has a Slot"),
        ({"states": ["a"]}, r'^states\[0\]: .*write State\("name"\)'),
        ({"states": [Layer("l", [State("a")])]}, "pass it in layers="),
        ({"states": [State("a", [State("b")])]}, r"transitions\[0\]: .*pass it in states="),
        ({"states": [State("a")], "context": {"x": 0}}, r"^context.x: .*write Slot\(default\)"),
        ({"states": [State("a", [Transition("go", "a", when=[bool])])]}, "@chart.condition"),
        ({"states": [State("a", [Transition("go", "a", seconds=2)])]}, "its start and its end"),
        ({"states": [State("a")], "initial": "b"}, "^initial: there is no state"),
        ({"layers": [Layer("l", [State("a")])], "initial": "a"}, "^initial: each layer"),
    ],
)
def test_a_mistake_in_python_is_named_too(declared, problem):
    with pytest.raises(Invalid, match=problem):
        Chart("c", **declared)


@pytest.mark.parametrize(
    ("limit", "keys"),
    [
        (MAX_STATES, lambda count: {"states": named(count)}),
        (MAX_DEPTH, lambda count: {"states": tower(count)}),
        (MAX_LAYERS, lambda count: {"layers": layers(count)}),
        (64, lambda count: {"states": [{"name": "é" * count}]}),
    ],
    ids=["states", "depth", "layers", "name"],
)
def test_a_limit_can_be_reached_and_not_passed(limit, keys):
    load(**keys(limit))
    with pytest.raises(Invalid, match=f"{limit:,}"):
        load(**keys(limit + 1))


def test_a_file_has_at_most_1_mib(tmp_path):
    path = tmp_path / "big.json"
    path.write_text(json.dumps(GUARD).ljust(MAX_FILE_BYTES))
    Chart.load(path)
    path.write_text(json.dumps(GUARD).ljust(MAX_FILE_BYTES + 1))
    with pytest.raises(Invalid, match="larger than"):
        Chart.load(path)


def test_what_to_json_writes_can_be_loaded_however_large(tmp_path):
    chart, path = load(states=[leaf(config={"map": [0] * 100_000})]), tmp_path / "large.json"
    path.write_text(chart.to_json())
    assert Chart.load(path).fingerprint == chart.fingerprint


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_windows_is_the_same_chart(tmp_path, encoding):
    path = tmp_path / "guard.json"
    path.write_text(json.dumps(GUARD, indent="\t"), encoding, newline="\r\n")
    assert Chart.load(path).fingerprint == guard().fingerprint


def test_a_newer_format_asks_for_an_update():
    with pytest.raises(Unsupported, match="format 2; update Tickreel"):
        load(format=2, novelty=True)


def test_a_state_that_cannot_be_reached_is_a_warning():
    chart = load(states=[leaf({"to": "s0"}), *named(1), leaf({}, name="island")])
    assert chart.warnings == ('No transition leads to "island".',)


def test_a_chart_without_layers_names_its_initial_state():
    states = [State("a", passive=True), State("b", passive=True)]
    chart = Chart.load(json.loads(Chart("c", states, initial="b").to_json()))
    assert started(chart).state == "b"
    assert chart.fingerprint == Chart("c", layers=[Layer("main", states, "b")]).fingerprint


def test_the_text_of_a_chart_is_not_taken_for_a_path():
    with pytest.raises(UsageError, match=r"json\.loads"):
        Chart.load(json.dumps(GUARD))
