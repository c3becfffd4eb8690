"""Watches: an expression or a field over the whole run, and the tick that last changed a field."""

import dataclasses
from collections import deque

import pytest
from ponds import Echo, Pond, leaping_at, like, raising_at, record, record_states
from viewer import Viewer

from tickreel.backend import watches as curves


@dataclasses.dataclass
class Duck:
    bag: list


class Hoard:
    """Its snapshot hands out the live containers."""

    def __init__(self):
        self.items, self.seen, self.queue, self.duck = [], set(), deque(), Duck([])
        self.nested, self.cells = {"inner": {"list": []}}, {(0, 0): []}

    def step(self, tick):
        self.seen.add(tick.number)
        lists = self.items, self.queue, self.duck.bag, self.cells[0, 0]
        for each in (*lists, self.nested["inner"]["list"]):
            each.append(tick.number)

    def snapshot(self):
        return vars(self)


def address_of(viewer, tick, path):
    [row] = [row for row in viewer.state(tick, query=path).rows if row.path == path]
    return row.address


@pytest.mark.parametrize(
    ("expression", "changes"),
    [
        ("state.x // 2", [(0, 0), (2, 1), (4, 2)]),
        ("  state['x'] - tick\n", [(0, 0)]),
        ("math.floor(state.x / 3)", [(0, 0), (3, 1)]),
        ("state.x > 2", [(0, "False"), (3, "True")]),
        ("'odd' if tick == 3 else None", [(0, "None"), (3, "odd"), (4, "None")]),
        ("state if tick == 4 else ''", [(0, "''"), (4, "{'x': 4}")]),
        ("-(10**308) if tick > 2 else 2**60", [(0, 2.0**60), (3, -1e308)]),
        ("10**309", [(0, f"1{'0' * 118}…")]),
        ("str(2**53 + 1)", [(0, "9007199254740993")]),
        ("math.inf", [(0, "inf")]),
        ("math.nan", [(0, "nan")]),
        ("[each + tick for each in state.values()][0] // 8", [(0, 0), (4, 1)]),
    ],
)
def test_a_curve_has_the_ticks_on_which_its_value_changes(reel, expression, changes):
    found = Viewer(record(reel, 4), Pond).curve(expression)
    assert (found.changes, found.reached, found.gap, found.problem) == (changes, 4, None, None)


def test_find_takes_any_value_for_its_truth(reel):
    found = Viewer(record(reel, 3, start=5), Pond).curve("[1] * (tick % 3)", as_truth=True)
    assert found.changes == [(5, "True"), (6, "False"), (7, "True")]


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("state.items[-1]", 2),
        ("len(state.items())", 6),
        ("state.duck.bag == state.queue == [1, 2]", "True"),
        ("state.duck == {'bag': [1, 2]}", "True"),
        ("state.cells[0, 0]", "[1, 2]"),
        ("max(state.nested, key=state.nested.get)", "inner"),
        ("(state | {})['queue']", "[1, 2]"),
        ("dict.get(state, 'queue')", "[1, 2]"),
        ("state.pop('duck')", "{'bag': [1, 2]}"),
    ],
)
def test_an_expression_sees_the_state_as_the_reel_gives_it(reel, expression, value):
    assert Viewer(record(reel, 2, Hoard), Hoard).curve(expression).changes[-1][1] == value


@pytest.mark.parametrize(
    "expression",
    [
        "state.clear()",
        "state.items.clear()",
        "state.seen.clear()",
        "state.queue.clear()",
        "state.duck.bag.clear()",
        "state.cells[0, 0].clear()",
        "state.nested.inner.list.clear()",
        "state.nested.inner.update(list=[])",
        "state.get('items').clear()",
        "[each.clear() for each in state.values()]",
        "[each.clear() for _, each in state.items()]",
        "state.copy()['items'].clear()",
        "{**state}['items'].clear()",
        "(state | {})['items'].clear()",
        "({} | state)['items'].clear()",
        "state.pop('items').clear()",
        "state.setdefault('items').clear()",
        "state.nested.inner.popitem()[1].clear()",
        "[each.clear() for each in dict.values(state.nested.inner)]",
    ],
)
def test_an_expression_cannot_alter_the_replay(reel, expression):
    played = []

    def step(self, tick):
        Hoard.step(self, tick)
        played[:] = [self]

    found = Viewer(record(reel, 3, Hoard), like(Hoard, step=step)).curve(expression)
    assert (found.gap, found.problem) == (None, None)
    [hoard] = played
    kept = [hoard.items, hoard.seen, hoard.queue, hoard.duck.bag, hoard.cells[0, 0]]
    assert [sorted(each) for each in [*kept, hoard.nested["inner"]["list"]]] == [[1, 2, 3]] * 6


@pytest.mark.parametrize(
    ("expression", "problem"),
    [
        ("", "This is not a Python expression"),
        ("state.x +", "This is not a Python expression"),
        ("state.x = 3", "at column 9"),
        ("  state.x = 3", "at column 11"),
        ("import os", "This is not a Python expression"),
        ("a\0", "This is not a Python expression"),
        ("[1 for state.x in ()]", "This is not a Python expression"),
        ("(" * 300, "This is not a Python expression"),
        ("x + 1", "x is not known here; use state and tick, as in state.x."),
        ("state.y", "there is no field 'y' among ['x']"),
        ("state.x.y", "'int' object has no attribute 'y'"),
        ("state.x / 0", "No tick has a value. At tick 0, ZeroDivisionError"),
    ],
)
def test_a_mistyped_expression_gives_a_message_and_the_next_one_works(reel, expression, problem):
    viewer = Viewer(record(reel, 2), Pond)
    assert problem in viewer.curve(expression).problem
    assert viewer.curve("tick > 5").changes == [(0, "False")]


def test_ticks_on_which_an_expression_raises_are_a_gap(reel):
    found = Viewer(record(reel, 3), Pond).curve("6 // (tick - 1)")
    assert (found.changes, found.problem) == ([(0, -6), (1, None), (2, 6), (3, 3)], None)
    assert found.gap.startswith("At tick 1, ZeroDivisionError")


def test_a_curve_goes_on_from_the_stored_state_after_a_crash(reel):
    viewer = Viewer(record(reel, 6, checkpoint_every=4), raising_at(2, KeyError()))
    assert viewer.curve("state.x").changes == [(0, 0), (1, 1), (2, None), (5, 5), (6, 6)]


def test_a_curve_without_a_program_says_so(reel):
    assert "'pond' is not installed" in Viewer(record(reel, 2)).curve("tick").problem


def test_a_curve_that_changes_too_often_ends_with_a_message(reel, monkeypatch):
    monkeypatch.setattr(curves, "MAX_CHANGES", 3)
    found = Viewer(record(reel, 9), Pond).curve("tick")
    assert (len(found.changes), found.reached, "too often" in found.problem) == (3, 2, True)


def test_a_pinned_field_is_looked_up_and_never_evaluated(reel):
    key = "1 / 0"
    viewer = Viewer(record_states(reel, {key: 5}, {}, {key: [1]}), Echo)
    found = viewer.curve(address=viewer.state(1).rows[0].address)
    assert (found.changes, found.gap) == ([(0, None), (1, 5), (2, None), (3, "[1]")], None)


@pytest.mark.parametrize("restore", [Pond.restore, None])
@pytest.mark.parametrize(
    ("before", "tick"), [(21, 12), (13, 12), (12, 5), (6, 5), (5, 4), (4, None)]
)
def test_the_last_change_is_the_latest_before_a_tick(reel, restore, before, tick):
    def step(self, tick):
        self.x += tick.number in (4, 5, 12)

    program = like(step=step, restore=restore)
    viewer = Viewer(record(reel, 20, program, checkpoint_every=4), program)
    found = viewer.last_change(address_of(viewer, 0, "x"), before)
    assert (found.tick, found.problem is None) == (tick, tick is not None)


@pytest.mark.parametrize("later", [{"a": 1.0}, {"a": None}, {}, [1]])
def test_another_type_or_a_removal_is_a_change(reel, later):
    viewer = Viewer(record_states(reel, {"a": 1}, {"a": 1}, later, later), Echo)
    assert viewer.last_change(address_of(viewer, 1, "a"), 5).tick == 3


def test_the_last_change_is_that_of_the_program_as_it_is_now(reel):
    still = like(step=lambda self, tick: None)
    moving = like(step=lambda self, tick: tick.number == 3 and leaping_at(3).step(self, tick))
    viewer = Viewer(record(reel, 9, still), moving)
    assert viewer.last_change(address_of(viewer, 0, "x"), 9).tick == 3


def test_ticks_that_the_program_cannot_run_are_not_said_to_change_nothing(reel):
    viewer = Viewer(record(reel, 9), raising_at(3, KeyError()))
    found = viewer.last_change(address_of(viewer, 0, "x"), 9)
    assert (found.tick, "raises KeyError at tick 3" in found.problem) == (None, True)


def test_the_last_change_needs_the_program(reel):
    viewer = Viewer(record(reel, 9))
    assert "takes the program" in viewer.last_change(address_of(viewer, 0, "x"), 9).problem
