"""The order of a tick, and how a transition is chosen."""

import math

import pytest
from puppets import advance, ask, fault_of, puppets, started, toggle

from tickreel.chart import Chart, Layer, State, Transition


def nested(log):
    leaf = State("leaf", [Transition("out", "other"), Transition("again", "leaf", 1)])
    inside = [State("middle", states=[leaf]), State("side", states=[State("other")])]
    return started(puppets(Chart("nested", [State("root", states=inside)]), log))


def fork(*transitions):
    return puppets(Chart("fork", [State("a", list(transitions)), State("b"), State("c")]))


def test_start_calls_nothing():
    log = []
    host = nested(log)
    assert (host.state, host.memory("leaf"), log) == ("leaf", None, [])


def test_states_enter_parent_to_child_before_any_update():
    log = []
    nested(log).step(1)
    assert log[:3] == ["enter root", "enter middle", "enter leaf"]


def test_states_update_root_to_leaf():
    log = []
    host = nested(log)
    host.step(1)
    host.step(1)
    assert log[3:] == ["update root", "update middle", "update leaf"] * 2


def test_states_exit_leaf_to_parent_below_the_common_ancestor():
    log = []
    nested(log).step(1, [ask("leaf", "out")])
    assert log[5:] == ["update leaf", "exit leaf", "exit middle"]


def test_the_target_enters_on_the_next_tick():
    log = []
    host = nested(log)
    host.step(1, [ask("leaf", "out")])
    assert (host.state, host.is_in("side"), host.is_in("middle")) == ("other", True, False)
    log.clear()
    host.step(1)
    assert log == ["enter side", "enter other", "update root", "update side", "update other"]


def test_there_is_one_winner_a_layer():
    layers = [
        Layer(
            x, [State(f"{x}{n}", [Transition("go", f"{x}{(n + 1) % 3}")]) for n in range(3)], None
        )
        for x in "ab"
    ]
    host = started(puppets(Chart("rings", layers=layers)))
    host.step(1, [ask(f"{x}{n}", "go") for x in "ab" for n in range(3)])
    assert host.states == {"a": "a1", "b": "b1"}


def test_a_self_loop_resets_memory_and_leaves_its_ancestors_alone():
    log = []
    host = nested(log)
    host.step(1, [ask("leaf", "again"), advance("leaf", 0.5)])
    host.step(0.25)
    assert [call for call in log[3:] if "update" not in call] == ["exit leaf", "enter leaf"]
    assert [host.memory(name)["updates"] for name in ("root", "middle", "leaf")] == [2, 2, 1]
    [layer] = host.inspect().layers
    assert (layer.activation, layer.seconds, layer.progress) == (2, 0.25, 0)


def test_initial_names_the_first_state_at_each_level():
    inner = State("y", states=[State("y1"), State("y2")], initial="y2")
    chart = Chart("c", layers=[Layer("only", [State("x"), inner], initial="y")])
    assert started(puppets(chart)).state == "y2"


def test_a_state_reads_its_clock_and_its_config():
    seen = []

    class Reader:
        def update(self, now):
            seen.append((now.tick, now.dt, now.time, now.seconds, now.config["speed"]))

    states = [State("a", [Transition("go", "b")]), State("b", config={"speed": 3})]
    host = started(puppets(Chart("c", states), b=Reader))
    host.step(1, [ask("a", "go")])
    host.step(0.5)
    assert seen == [(2, 0.5, 1.5, 0.5, 3)]


def test_a_transition_must_be_declared_on_the_leaf_that_requests_it():
    fault = fault_of(started(toggle()).step, 1, [ask("a", "goo")])
    assert fault.problem == 'requested "goo", which is not its transition; did you mean "go"?'


def test_a_parent_cannot_request_a_transition_of_its_leaf():
    assert fault_of(nested([]).step, 1, [ask("middle", "out")]).culprit == 'The state "middle"'


def test_a_transition_is_requested_by_its_handle():
    go = Transition("go", "b")

    class Leaving:
        def update(self, now):
            if now.tick == 2:
                now.request(go)

    host = started(puppets(Chart("c", [State("a", [go]), State("b")]), a=Leaving))
    host.step(1)
    assert host.state == "a"
    host.step(1)
    assert host.state == "b"


def test_a_transition_is_requested_only_in_update():
    class Hasty:
        def enter(self, now):
            now.request("go")

        def update(self, now):
            pass

    host = started(puppets(Chart("c", [State("a", [Transition("go", "a")])]), a=Hasty))
    assert fault_of(host.step, 1).problem == "requested a transition outside its update"


@pytest.mark.parametrize(("to_b", "to_c", "winner"), [(1, 2, "c"), (-1, -2, "b")])
def test_the_highest_priority_wins(to_b, to_c, winner):
    host = started(fork(Transition("b", "b", to_b), Transition("c", "c", to_c)))
    host.step(1, [ask("a", "c"), ask("a", "b")])
    assert host.state == winner


def test_every_condition_of_a_transition_must_hold():
    high = Transition("c", "c", 1, when=["yes", "open"], config={"open": False})
    chart = fork(Transition("b", "b", when=["yes", "open"], config={"open": True}), high)
    chart.condition("yes")(lambda now: True)
    chart.condition("open")(lambda now: now.config["open"])
    host = started(chart)
    host.step(1, [ask("a", "b"), ask("a", "c")])
    assert host.state == "b"


def test_conditions_are_pure():
    seen = []
    chart = fork(Transition("go", "b", when=["meddle", "meddle"], config={"keys": [1]}))

    @chart.condition("meddle")
    def meddle(now):
        seen.append((now.config["keys"].pop(), now.inputs[0].pop(0)))
        return not any(hasattr(now, name) for name in ("write", "request", "set_progress"))

    host = started(chart)
    host.step(1, [ask("a", "go")])
    assert (host.state, seen) == ("b", [(1, "a")] * 2)


@pytest.mark.parametrize(
    ("before", "after", "is_taken"),
    [(0.125, 0.24, False), (0.125, 0.25, True), (0.49, 0.75, True), (0.5, 0.75, False)],
)
@pytest.mark.parametrize("window", ["seconds", "progress"])
def test_a_window_holds_its_start_and_not_its_end(window, before, after, is_taken):
    host = started(fork(Transition("go", "b", **{window: (0.25, 0.5)})))
    if window == "seconds":
        host.step(before)
        host.step(after - before, [ask("a", "go")])
    else:
        host.step(1, [advance("a", before)])
        host.step(1, [advance("a", after), ask("a", "go")])
    assert (host.state == "b") == is_taken


@pytest.mark.parametrize("window", ["seconds", "progress"])
def test_a_long_tick_cannot_skip_a_window(window):
    host = started(fork(Transition("go", "b", **{window: (0.25, 0.5)})))
    host.step(100, [advance("a", 1), ask("a", "go")])
    assert host.state == "b"


def test_progress_that_falls_faults():
    host = started(toggle())
    host.step(1, [advance("a", 0.5)])
    host.step(1, [advance("a", 0.5)])
    fault = fault_of(host.step, 1, [advance("a", 0.25)])
    assert fault.problem == "let its progress fall from 0.5 to 0.25"
    assert host.inspect().layers[0].progress == 0.5


@pytest.mark.parametrize("progress", [-0.1, 1.1, math.nan, "1"])
def test_progress_lies_from_0_to_1(progress):
    fault = fault_of(started(toggle()).step, 1, [advance("a", progress)])
    assert "no number from 0 to 1" in fault.problem


def test_only_a_leaf_sets_progress():
    assert "only a leaf" in fault_of(nested([]).step, 1, [advance("root", 0.5)]).problem


def test_progress_that_reaches_1_does_nothing():
    host = started(fork(Transition("go", "b", progress=(1, None))))
    host.step(1, [advance("a", 1)])
    host.step(1)
    assert host.state == "a"
    host.step(1, [ask("a", "go")])
    assert host.state == "b"


def test_an_exit_cannot_set_progress():
    class Late:
        def update(self, now):
            now.request("go")

        def exit(self, now):
            now.set_progress(1)

    host = started(puppets(Chart("c", [State("a", [Transition("go", "a")])]), a=Late))
    assert fault_of(host.step, 1).stage == "exit"


@pytest.mark.parametrize("rate", [10, 30, 60, 144])
@pytest.mark.parametrize("seconds", [0.5, 1, 3])
def test_a_window_opens_on_its_tick_at_any_rate(rate, seconds):
    states = [State("a", [Transition("go", "b", seconds=(seconds, None))]), State("b")]
    host = started(puppets(Chart("timed", states)))
    for _ in range(int(rate * seconds)):
        assert host.state == "a"
        host.step(1 / rate, [ask("a", "go")])
    assert (host.state, host.inspect().time) == ("b", seconds)


@pytest.mark.parametrize("dt", [1e-300, 1e-9, math.pi, 1e305])
def test_the_clock_keeps_a_tick_of_any_length(dt):
    host = started(toggle())
    host.step(dt)
    assert host.inspect().time == dt


def test_returning_a_name_is_no_request():
    class Returning:
        def update(self, now):
            return "go"

    host = started(puppets(Chart("c", [State("a", [Transition("go", "a")])]), a=Returning))
    assert "now.request" in fault_of(host.step, 1).problem
