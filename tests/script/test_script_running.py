"""What expressions and instructions do."""

import enum
from types import MappingProxyType

import pytest
from generated_scripts import GRANTS, SeededHost
from scripting import HOOK, emit, fault_of, get, let, op, run, source_of, value_of

from tickreel.script import Fault, compile_script
from tickreel.script.data import checked_data
from tickreel.sim.authored import read_json

TOGGLE = """{
  "format": 1,
  "hooks": {
    "onInteract": [
      {"let":"lit","value":{"op":"not","args":[{"get":["state","lit"]}]}},
      {"setState":{"object":{"lit":{"var":"lit"},"count":{"get":["state","count"]}}}},
      {"if":{"var":"lit"},
       "then":[{"write":"MaterialSelection","value":{"object":{"variant":"active"}}}],
       "else":[{"write":"MaterialSelection","value":{"object":{"variant":"inactive"}}}]}
    ]
  }
}"""


@pytest.mark.parametrize(
    ("lit", "side", "variant"), [(False, "then", "active"), (True, "else", "inactive")]
)
def test_the_toggle(lit, side, variant):
    script = compile_script(read_json(TOGGLE, max_bytes=3_072), GRANTS)
    assert script.run("onInteract", {"state": {"lit": lit, "count": 4}}, None) == [
        ("setState", "", {"lit": not lit, "count": 4}, f"{HOOK}[1]"),
        ("write", "MaterialSelection", {"variant": variant}, f"{HOOK}[2].{side}[0]"),
    ]


def both_ways(name, args):
    """The operation on literals and on observed values, which take different plans."""
    return [op(name, *args), op(name, *[get("event", index) for index in range(len(args))])]


RESULTS = {
    "not": [(True, False), (False, True)],
    "and": [(True, True, True), (True, False, False), (False, True, False)],
    "or": [(False, False, False), (True, False, True), (False, True, True)],
    "eq": [(2, 2.0, True), (True, 1, False), ("1", 1, False), (None, None, True), (0, -0.0, True)],
    "ne": [(False, 0, True), ("a", "a", False), (None, False, True), (3, 3, False)],
    "lt": [(1, 2, True), (2, 2, False), (-0.5, 0, True)],
    "le": [(2, 2, True), (3, 2, False)],
    "gt": [(3, 2, True), (2, 2, False)],
    "ge": [(2, 2, True), (1, 2, False)],
    "add": [(1, 2, 3), (0.5, 0.5, 1), (0.1, 0.2, 0.30000000000000004), (10**12 - 1, 1, 10**12)],
    "sub": [(1, 3, -2), (2.5, 0.5, 2), (1 - 10**12, 1, -(10**12))],
    "mul": [(6, 7, 42), (-0.5, 0, 0), (10**6, 10**6, 10**12), (-5e-324, 0.1, 0)],
    "div": [(4, 2, 2), (1, 4, 0.25), (-7, 2, -3.5), (0, -3, 0)],
    "mod": [(7, 3, 1), (-7, 3, -1), (7, -3, 1), (-6, 3, 0), (5.5, 2, 1.5), (10**12, 7, 1)],
    "min": [(1, 2, 1), (2, -0.5, -0.5)],
    "max": [(1, 2, 2), (2.5, 2, 2.5)],
}


@pytest.mark.parametrize("name", RESULTS)
def test_operators(name):
    for *args, result in RESULTS[name]:
        for expression in both_ways(name, args):
            assert repr(value_of(expression, event=args)) == repr(result), args


@pytest.mark.parametrize(
    ("name", "args", "words"),
    [
        ("add", ["1", 1], "add takes numbers, not a string"),
        ("add", [True, 1], "add takes numbers, not a boolean"),
        ("mul", [2, True], "mul takes numbers, not a boolean"),
        ("min", [None, 1], "min takes numbers, not null"),
        ("lt", ["9", "10"], "lt takes numbers, not a string"),
        ("not", [0], "not takes true or false, not a number"),
        ("and", [False, 1], "and takes true or false, not a number"),
        ("or", ["yes", True], "or takes true or false, not a string"),
        ("div", [1, 0], "division by zero"),
        ("mod", [1, 0], "division by zero"),
        ("div", [1, 5e-324], "not finite"),
        ("add", [10**12, 1], "beyond"),
        ("add", [10**12, 0.001], "beyond"),
        ("sub", [-(10**12), 1], "beyond"),
        ("mul", [10**6, 10**6 + 1], "beyond"),
    ],
)
def test_operators_that_fault(name, args, words):
    for expression in both_ways(name, args):
        fault = fault_of(emit(expression), event=args)
        assert fault.path == f"{HOOK}[0].value"
        assert words in fault.problem


def test_only_scalars_are_compared():
    assert "scalars" in fault_of(emit(op("eq", {"array": []}, 1))).problem
    assert "scalars" in fault_of(emit(op("ne", 1, {"object": {}}))).problem


@pytest.mark.parametrize(("name", "decisive"), [("and", False), ("or", True)])
def test_both_arguments_are_always_evaluated(name, decisive):
    assert fault_of(emit(op(name, decisive, op("div", 1, 0)))).path == f"{HOOK}[0].value.args[1]"


def test_fields_are_evaluated_in_the_order_of_their_keys():
    host = SeededHost()
    first, second = host.random(), host.random()
    value = value_of({"object": {"b": {"random": True}, "a": {"random": True}}})
    assert list(value.items()) == [("a", first), ("b", second)]


def test_a_draw_of_zero_is_a_whole_number():
    host = SeededHost()
    host.random = lambda: 0.0
    assert repr(run(emit({"random": True}), host=host)[0][2]) == "0"


def test_get_sees_the_state_from_the_start_of_the_hook():
    assert run({"setState": 2}, emit(get("state")), state=1)[1][2] == 1


def test_locals_outlive_their_block_but_not_their_run():
    branch = {"if": get("event"), "then": [let(5)]}
    script = compile_script(source_of(branch, emit({"var": "x"})), GRANTS)
    assert script.run("onInteract", {"event": True}, None)[0][2] == 5
    with pytest.raises(Fault, match=r'\[1\].value: the local "x" has no value yet'):
        script.run("onInteract", {"event": False}, None)


def test_a_loop_goes_over_the_array_that_it_started_with():
    loop = {"forEach": {"var": "x"}, "as": "item", "do": [emit({"var": "item"}), let(None)]}
    commands = run(let({"array": [1, "two"]}), loop, emit({"var": "item"}))
    assert [value for _, _, value, _ in commands] == [1, "two", "two"]


@pytest.mark.parametrize(
    ("instruction", "words"),
    [
        ({"if": 1, "then": []}, "if takes true or false, not a number"),
        ({"forEach": "abc", "as": "x", "do": []}, "forEach takes an array, not a string"),
        ({"cancelJob": True}, "cancelJob takes the id that requestJob gave, not a boolean"),
        ({"cancelJob": -1}, "cancelJob takes the id that requestJob gave, not -1"),
    ],
)
def test_instructions_that_fault(instruction, words):
    assert str(fault_of(instruction)).startswith(f"{HOOK}[0]: {words}")


def test_a_job_gives_its_id_at_once():
    host = SeededHost()
    ask = {"requestJob": "ask", "value": "why"}
    commands = run(ask, ask | {"as": "id"}, {"cancelJob": {"var": "id"}}, host=host)
    assert commands == [("cancelJob", "", 2, f"{HOOK}[2]")]
    assert host.calls == [["ask", "why"]] * 2
    assert str(fault_of(*[ask] * 4)) == f"{HOOK}[3]: too many jobs"


def test_a_hook_that_the_script_lacks_does_nothing():
    script = compile_script(source_of(emit(1)), GRANTS)
    assert script.hooks == {"onInteract"}
    assert script.run("onTick", {}, None) == []


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        (["Shelf"], "there is no Shelf"),
        (["event", "__class__"], "there is no event.__class__"),
        (["event", "list", 1], "there is no event.list[1]"),
        (["event", "list", "0"], "event.list is an array, not an object"),
        (["event", 0], "event is an object, not an array"),
        (["event", "text", 0], "event.text is a string, not an array"),
    ],
)
def test_a_get_that_finds_nothing(keys, words):
    fault = fault_of(emit(get(*keys)), event={"list": (1,), "text": "abc", 0: "zero"})
    assert str(fault).startswith(f"{HOOK}[0].value: {words};")


def test_only_the_part_that_is_read_must_be_data():
    event = MappingProxyType({"raw": b"", "rows": tuple(range(100))})
    assert value_of(get("event", "rows", 99), event=event) == 99


def test_data_is_made_plain():
    finish, level = enum.StrEnum("Finish", ["active"]), enum.IntEnum("Level", ["one"])
    odd = {"z": (2.0, -0.0, 0.5), finish.active: MappingProxyType({"level": level.one})}
    plain = "{'active': {'level': 1}, 'z': [2, 0, 0.5]}"
    assert repr(value_of(get("event"), event=odd)) == repr(checked_data(odd, "")) == plain


CYCLE = []
CYCLE.append(CYCLE)
NOT_DATA = {
    "not finite": float("nan"),
    "beyond": [10**5000],
    "a Python bytes is not JSON": b"x",
    "a Python set is not JSON": {"tags": {1}},
    "a number as a key": {"a": 1, 2: 3},
    "surrogate": {"\ud800": 1},
    "20 levels": CYCLE,
}


@pytest.mark.parametrize("words", NOT_DATA)
def test_what_is_not_data_faults_at_the_get(words):
    fault = fault_of(emit({"array": [get("event")]}), event=NOT_DATA[words])
    assert fault.path == f"{HOOK}[0].value.array[0]"
    assert words in fault.problem


def test_results_share_nothing_with_source_observations_or_later_runs():
    source = source_of(emit({"array": [1]}), emit(get("state")))
    script = compile_script(source, GRANTS)
    source["hooks"]["onInteract"][0]["value"]["array"].append("edited")
    seen = {"state": [2]}
    for _, _, value, _ in script.run("onInteract", seen, None):
        value.append("edited")
    assert [value for _, _, value, _ in script.run("onInteract", seen, None)] == [[1], [2]]
