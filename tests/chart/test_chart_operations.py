"""How what the states write is composed, and what they may not do."""

from contextlib import suppress

import pytest
from puppets import ask, fault_of, nothing, puppets, started, write

from tickreel.chart import Chart, Faulted, Layer, Operator, Section, State, Transition


def stacked(*, discrete=False, **classes):
    """`child` is in `parent`, and `high` in a later layer. All may write `s`."""
    child = State("child", [Transition("leave", "away")], writes=["s"])
    low = Layer("low", [State("parent", states=[child], writes=["s"]), State("away")])
    chart = Chart(
        "stacked",
        layers=[low, Layer("top", [State("high", writes=["s"])])],
        sections={"s": Section({"x": 0, "y": 0, "z": 0}, discrete), "other": Section()},
    )
    seen = []

    def read(work):
        seen.append((*work.section("s").values(), work.sequence("s")))

    operators = [Operator("reader", read, sections=["s"])]
    return started(puppets(chart, **classes), operators=operators), seen


def test_a_higher_layer_overrides_a_lower_one():
    host, seen = stacked()
    host.step(1, [write("high", "s", x=1), write("child", "s", x=2)])
    assert seen == [(1, 0, 0, None)]


def test_a_child_overrides_its_parent_even_when_the_parent_writes_last():
    class Parent:
        def update(self, now):
            pass

        def exit(self, now):
            now.write("s", x=1, y=1)

    host, seen = stacked(parent=Parent)
    host.step(1, [write("child", "s", x=2), ask("child", "leave")])
    assert seen == [(2, 1, 0, None)]


def test_a_later_write_overrides_an_earlier_one():
    class Child:
        def enter(self, now):
            now.write("s", x=1, y=1, z=1)

        def update(self, now):
            now.write("s", y=2, z=2)
            now.request("leave")

        def exit(self, now):
            now.write("s", z=3)

    host, seen = stacked(child=Child)
    host.step(1)
    assert seen == [(1, 2, 3, None)]


def test_continuous_sections_merge_by_field():
    host, seen = stacked()
    host.step(1, [write("parent", "s", x=1), write("child", "s", y=2), write("high", "s", z=3)])
    host.step(1)
    assert seen == [(1, 2, 3, None), (0, 0, 0, None)]


def test_a_discrete_section_takes_one_sequence_number():
    host, seen = stacked(discrete=True)
    for inputs in ([write("child", "s", x=1), write("high", "s", y=2)], [], [write("child", "s")]):
        host.step(1, inputs)
    assert seen == [(0, 2, 0, 1), (0, 0, 0, None), (0, 0, 0, 2)]


def test_the_same_section_on_parent_and_child_is_a_warning():
    assert stacked()[0].chart.warnings == (
        '"child" and its parent "parent" both write "s", so the child overrides the parent.',
    )


def test_layer_order_changes_the_fingerprint_and_keeps_layer_ids():
    layers = [Layer("legs", [State("a", passive=True)]), Layer("arms", [State("b", passive=True)])]
    one, other = Chart("c", layers=layers), Chart("c", layers=layers[::-1])
    assert one.fingerprint != other.fingerprint
    assert (one.layers, other.layers) == (("legs", "arms"), ("arms", "legs"))
    assert started(one).states == started(other).states == {"legs": "a", "arms": "b"}


@pytest.mark.parametrize(
    ("order", "problem"),
    [
        (write("high", "other"), 'wrote "other", which is not among its writes'),
        (write("high", "s", xx=1), 'wrote the unknown field "xx"; did you mean "x"?'),
    ],
)
def test_an_undeclared_writer_faults(order, problem):
    host, seen = stacked()
    assert fault_of(host.step, 1, [order]) == ("update", 'The state "high"', problem)
    assert seen == []


def test_catching_a_broken_rule_does_not_save_the_tick():
    class Sly:
        def update(self, now):
            with suppress(Faulted):
                now.write("s", x=object())

    host, seen = stacked(high=Sly)
    assert "cannot be stored, at x" in fault_of(host.step, 1).problem
    assert (seen, host.inspect().frame) == ([], None)


def keeper_and_meddler(meddle):
    """`parent` leaks its `self` and `now`, which `high` then gives to `meddle`."""
    kept = []

    class Keeper:
        def update(self, now):
            self.bag = []
            kept[:] = self, now

    class Meddler:
        def update(self, now):
            meddle(*kept)

    return *stacked(parent=Keeper, high=Meddler), kept


def test_an_escaped_writer_faults():
    host, seen, _ = keeper_and_meddler(lambda state, now: now.write("s", x=1))
    assert fault_of(host.step, 1).problem == 'wrote "s" after its callback had returned'
    assert seen == []


def test_a_writer_that_escapes_its_tick_faults():
    host, _, kept = keeper_and_meddler(lambda state, now: None)
    host.step(1)
    assert fault_of(kept[1].write, "s") == host.fault


@pytest.mark.parametrize("item", [1, object()])
def test_memory_changed_after_its_callback_faults_before_any_operator_runs(item):
    host, seen, _ = keeper_and_meddler(lambda state, now: state.bag.append(item))
    assert fault_of(host.step, 1)[:2] == ("memory", 'The state "parent"')
    assert seen == []


def test_memory_changed_between_ticks_faults_and_the_commit_stays():
    host, _, kept = keeper_and_meddler(lambda state, now: None)
    host.step(1)
    kept[0].bag.append(1)
    assert fault_of(host.step, 1).stage == "memory"
    assert host.memory("parent") == {"bag": []}


def test_memory_that_a_reel_cannot_hold_faults_with_its_path():
    class Hoarder:
        def update(self, now):
            self.things = [nothing]

    with pytest.raises(Faulted, match=r"self\.things\[0\]"):
        stacked(high=Hoarder)[0].step(1)
