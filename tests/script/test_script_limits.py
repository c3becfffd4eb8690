"""Each limit, at its value and one past it. The numbers are spelt out, since they never change."""

import pytest
from direct_evaluator import units
from generated_scripts import GRANTS, SeededHost
from scripting import HOOK, emit, fault_of, get, let, nested, op, refusal_of, run, source_of

from tickreel.script import Fault, Grants, compile_script
from tickreel.script.data import checked_data

TWO_HOOKS = Grants(hooks=["onInteract", "onTick"])


def zeros(count):
    return {"array": [0] * count}


def loop(items, *body):
    return {"forEach": items, "as": "item", "do": list(body)}


def test_512_nodes_in_all_hooks_together():
    def source(last):  # seven instructions of 64 nodes, and one of 2 + last
        hooks = {"onInteract": [let(zeros(62))] * 7, "onTick": [let(zeros(last))]}
        return {"format": 1, "hooks": hooks}

    compile_script(source(62), TWO_HOOKS)
    refusal = refusal_of(source(63), TWO_HOOKS)
    assert str(refusal).startswith("hooks.onTick[0].value.array[62]: the script passes 512 nodes")


@pytest.mark.parametrize(
    ("instruction", "deepest"),
    [
        (
            lambda levels: let(nested(levels - 2, lambda inner: op("not", inner), True)),
            ".value" + ".args[0]" * 19,
        ),
        (
            lambda levels: nested(levels - 2, lambda inner: {"if": True, "then": [inner]}, let(1)),
            ".then[0]" * 19 + ".value",
        ),
    ],
)
def test_20_levels_of_nodes(instruction, deepest):
    assert run(instruction(20)) == []
    refusal = refusal_of(source_of(instruction(21)))
    assert refusal.path == f"{HOOK}[0]{deepest}"
    assert "20 levels" in refusal.problem


def test_source_too_deep_for_recursion_is_refused_for_its_depth():
    tower = nested(5_000, lambda inner: op("not", inner), True)
    assert "20 levels" in refusal_of(source_of(let(tower))).problem


@pytest.mark.parametrize(
    ("instructions", "path"),
    [
        (lambda count: [let(1)] * count, ""),
        (lambda count: [let(zeros(count))], "[0].value.array"),
        (lambda count: [let({"object": {f"k{n}": 0 for n in range(count)}})], "[0].value.object"),
        (lambda count: [let(get(*["state"] * count))], "[0].value.get"),
    ],
)
def test_64_entries_in_source(instructions, path):
    compile_script(source_of(*instructions(64)), GRANTS)
    refusal = refusal_of(source_of(*instructions(65)))
    assert str(refusal).startswith(f"{HOOK}{path}: this has more than 64 entries")


@pytest.mark.parametrize(
    ("extra", "key"),
    [(let(1), "let"), (loop(zeros(0)), "as"), ({"requestJob": "ask", "value": 1, "as": "j"}, "as")],
)
def test_32_locals(extra, key):
    lets = [let(1, f"n{index}") for index in range(32)]
    run(*lets[:31], lets[0], extra)
    refusal = refusal_of(source_of(*lets, extra))
    assert str(refusal).startswith(f"{HOOK}[32].{key}: the hook has more than 32 locals")


def test_each_hook_has_32_locals_of_its_own():
    hooks = {hook: [let(1, f"{hook}{n}") for n in range(32)] for hook in TWO_HOOKS.hooks}
    assert len(compile_script({"format": 1, "hooks": hooks}, TWO_HOOKS).hooks) == 2


def test_16384_units_of_source():
    def source(length):
        return source_of(let("x" * 8_000), let("x" * 8_000), let("🙂" * length))

    spare = 16_384 - units(source(0))
    compile_script(source(spare), GRANTS)
    assert "16,384 units" in refusal_of(source(spare + 1)).problem


def test_a_small_value_that_shares_its_parts_is_measured_in_full():
    assert "16,384 units" in refusal_of(nested(50, lambda inner: [inner, inner], 0)).problem


def test_1024_steps():
    # The loop and its get take 2 steps, and a turn takes 1, the let 1 and its array 1 + 12.
    busy = loop(get("event"), let(zeros(12)))
    event = [0] * 64
    assert run(busy, emit(zeros(60)), event=event)  # 2 + 64 * 15 + 62
    fault = fault_of(busy, emit(zeros(61)), event=event)
    assert str(fault).startswith(f"{HOOK}[1].value.array[60]: the hook takes more than 1,024 steps")


def test_the_turns_of_an_empty_loop_are_steps_even_inside_a_branch():
    loops = nested(3, lambda inner: loop({"var": "x"}, inner), loop({"var": "x"}))
    fault = fault_of(let(zeros(64)), {"if": False, "then": [], "else": [loops]})
    assert fault.path == f"{HOOK}[1].else[0].do[0].do[0].do[0]"
    assert "steps" in fault.problem


@pytest.mark.parametrize(
    "command",
    [
        {"setState": 1},
        {"write": "MaterialSelection", "value": 1},
        emit(1),
        {"requestJob": "ask", "value": 1},
        {"cancelJob": 1},
    ],
)
@pytest.mark.parametrize("reserved", [0, 1])
def test_8_commands(command, reserved):
    others = [emit(0)] * (7 - reserved)
    run(*others, command, reserved=reserved)
    host = SeededHost()
    fault = fault_of(emit(0), *others, command, reserved=reserved, host=host)
    assert str(fault).startswith(f"{HOOK}[{8 - reserved}]: the hook has used all 8 command slots")
    assert host.calls == []
    assert "slots" in fault_of(command, *others, emit(0), reserved=reserved).problem


DATA_LIMITS = {
    "a string": (lambda units: "🙂" * (units - 1), 8_192, "8,192 units"),
    "a key": (lambda units: {"k" * (units - 3): None}, 8_192, "8,192 units"),
    "an array": (lambda units: ["x" * (units - 4), 1.5, []], 8_192, "8,192 units"),
    "items": (lambda count: [0] * count, 64, "64 entries"),
    "fields": (lambda count: {f"{n:02}": 0 for n in range(count)}, 64, "64 entries"),
    "levels": (lambda levels: nested(levels, lambda inner: [inner], 0), 20, "20 levels"),
    "large": (lambda number: number, 10**12, "10^12"),
    "small": (lambda number: -number, 10**12, "10^12"),
}


@pytest.mark.parametrize(("make", "limit", "words"), DATA_LIMITS.values(), ids=DATA_LIMITS)
def test_the_limits_of_data(make, limit, words):
    assert run(emit(get("event")), event=make(limit))[0][2] == make(limit)
    fault = fault_of(emit(get("event")), event=make(limit + 1))
    assert (fault.path, words in fault.problem) == (f"{HOOK}[0].value", True)

    assert checked_data(make(limit), "lamp") == make(limit)
    with pytest.raises(Fault) as caught:
        checked_data(make(limit + 1), "lamp")
    assert (caught.value.path, caught.value.problem) == ("lamp", fault.problem)


def test_8192_units_in_what_a_script_writes_or_builds():
    assert run(emit("x" * 8_191))
    assert "8,192 units" in refusal_of(source_of(emit("x" * 8_192))).problem
    assert run(emit({"array": ["x" * 8_190]}))
    assert "8,192 units" in fault_of(emit({"array": ["x" * 8_191]})).problem


def test_20_levels_in_what_a_script_builds():
    wrap = loop(get("event"), let({"array": [{"var": "x"}]}))
    assert run(let(0), wrap, event=[0] * 20) == []
    fault = fault_of(let(0), wrap, event=[0] * 21)
    assert str(fault).startswith(f"{HOOK}[1].do[0].value: the value is nested more than 20")


def test_numbers_in_source_stay_within_a_trillion():
    assert run(emit(10**12), emit(-1e12))
    assert refusal_of(source_of(emit(10**12 + 1))).path == f"{HOOK}[0].value"
    assert refusal_of(source_of(emit(-1e12 - 0.001))).path == f"{HOOK}[0].value"


@pytest.mark.parametrize(
    ("last", "cost"),
    [
        (get("state", "count"), 1),
        (get("state", "lit"), 1),
        (get("state"), 13),
        ({"object": {"key": "text"}}, 10),
        ({"array": [1, "ab"]}, 5),
        ({"array": [{"array": [op("add", 1, 2)]}]}, 2 + 3),
    ],
)
@pytest.mark.parametrize("ending", [[], [{"if": False, "then": [loop(None)]}]])
def test_65536_units_of_allocation_with_and_without_a_loop(last, cost, ending):
    script = [*[let(get("event"))] * 7, let(get("tick")), emit(last), emit({"var": "x"}), *ending]
    seen = {"state": {"lit": True, "count": 1}, "event": "x" * 8_191}
    assert run(*script, **seen, tick="1" * (8_191 - cost))
    fault = fault_of(*script, **seen, tick="1" * (8_192 - cost))
    assert str(fault).startswith(f"{HOOK}[8].value: the hook reads and builds more than 65,536")


def test_each_run_starts_with_full_budgets():
    hungry = loop(zeros(8), emit(get("event")), let(op("add", 1, 1)))
    script = compile_script(source_of(hungry), GRANTS)
    for _ in range(20):
        assert len(script.run("onInteract", {"event": "x" * 8_000}, None)) == 8
