"""Memory of scalars alone is copied and any other is encoded. Nobody can tell which."""

import math

import pytest

from tickreel.chart import Chart, Faulted, Host, State, Transition


def leaking_host(**attributes):
    """A host that has run one tick, and the `self` that its callback had."""
    chart, leaked = Chart("leaky", [State("only")]), []

    @chart.state("only")
    class Only:
        def __init__(self):
            vars(self).update(attributes)

        def update(self, now):
            leaked.append(self)

    host = Host(chart)
    host.start()
    host.step(0.1)
    return host, leaked[0]


with_and_without_a_list = pytest.mark.parametrize("others", [{}, {"items": [1]}])


@with_and_without_a_list
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"n": 1}, {"n": 2}),
        ({"n": 1}, {"n": 1.0}),
        ({"n": 1}, {"n": True}),
        ({"n": 0.0}, {"n": -0.0}),
        ({"n": 1}, {"n": object()}),
        ({"n": None}, {"m": None}),
        ({"n": 1}, {}),
        ({}, {"n": 1}),
    ],
)
def test_any_late_change_is_a_fault_and_is_not_committed(before, after, others):
    host, leaked = leaking_host(**others, **before)
    vars(leaked).pop("n", None)
    vars(leaked).update(after)
    with pytest.raises(Faulted, match="had its memory changed"):
        host.step(0.1)
    assert repr(host.memory("only")) == repr(others | before)


@pytest.mark.parametrize("before", [{}, {"n": 1}])
@pytest.mark.parametrize("phase", ["__init__", "enter", "update", "exit"])
@pytest.mark.parametrize("handle", [lambda self: self, vars, lambda self: self.update])
def test_a_late_change_is_a_fault_however_the_state_was_kept(before, phase, handle):
    """Only a state that something still refers to is checked."""
    chart, kept = Chart("leaky", [State("only", [Transition("again", to="only")])]), []

    def keep(self, at):
        if at == phase and not kept:
            kept.append(handle(self))

    @chart.state("only")
    class Only:
        def __init__(self):
            vars(self).update(before)
            keep(self, "__init__")

        def enter(self, now):
            keep(self, "enter")

        def update(self, now):
            keep(self, "update")
            now.request("again")

        def exit(self, now):
            keep(self, "exit")

    with Host(chart) as host:
        host.step(0.1)
        leaked = getattr(kept[0], "__self__", kept[0])
        (leaked if isinstance(leaked, dict) else vars(leaked))["n"] = 2
        with pytest.raises(Faulted, match="had its memory changed"):
            host.step(0.1)


@with_and_without_a_list
def test_an_equal_value_is_no_change(others):
    host, leaked = leaking_host(n=1.5, **others)
    leaked.n = float("1.5")
    host.step(0.1)
    assert host.fault is None


@with_and_without_a_list
def test_what_a_host_hands_out_is_a_copy(others):
    host, _ = leaking_host(n=1, **others)
    host.memory("only")["n"] = 2
    snapshot = host.snapshot()
    host.restore(snapshot)
    snapshot["frame"]["layers"]["main"]["memory"]["only"]["n"] = 3
    assert host.memory("only") == {"n": 1, **others}


@with_and_without_a_list
def test_a_nan_comes_back_as_a_reel_stores_it(others):
    host, _ = leaking_host(n=-math.nan, **others)
    assert math.copysign(1, host.memory("only")["n"]) == 1
