"""A state as rows."""

import numpy
import pytest
from ponds import Echo, record_states
from viewer import MAX_MATCHES, MAX_ROWS, PAGE, Viewer, texts

import tickreel


def last_of(reel, *states, **asked):
    return Viewer(record_states(reel, *states), Echo).state(len(states), **asked)


def changes(view):
    return {row.path: (row.change, row.text, row.was) for row in view.rows if row.change}


def test_rows_say_what_the_last_tick_changed_added_and_removed(reel):
    before = {"same": 1, "duck": {"x": 1, "y": 2, "hat": "red"}}
    after = {"same": 1, "duck": {"x": 5, "y": 2}, "new": None}
    assert changes(last_of(reel, before, after)) == {
        "duck": ("changed", "2 items", None),
        "duck.x": ("changed", "5", "1"),
        "duck.hat": ("removed", "'red'", None),
        "new": ("added", "None", None),
    }


def test_a_change_of_type_counts_and_nan_stays_the_same(reel):
    before, after = {"a": 1, "b": 1, "c": float("nan")}, {"a": 1.0, "b": True, "c": float("nan")}
    assert list(changes(last_of(reel, before, after))) == ["a", "b"]


def test_new_items_of_lists_and_sets_are_marked(reel):
    before, after = {"list": [1], "set": {5, 9}}, {"list": [1, 2], "set": {9, 7, 5}}
    view = last_of(reel, before, after, shown={"list": PAGE, "set": PAGE})
    assert [(row.text, row.change) for row in view.rows if row.depth] == [
        ("1", None),
        ("2", "added"),
        ("5", None),
        ("7", "added"),
        ("9", None),
    ]


def test_small_shallow_dicts_open_by_themselves(reel):
    state = {"a": {"b": {"c": {"d": 1}}}, "list": [1], "big": dict.fromkeys(range(50)), "s": "hi"}
    assert [(row.path, row.depth, row.type) for row in last_of(reel, state).rows] == [
        ("a", 0, "container"),
        ("a.b", 1, "container"),
        ("a.b.c", 2, "container"),
        ("list", 0, "container"),
        ("big", 0, "container"),
        ("s", 0, "text"),
    ]


def test_the_user_can_close_and_open_containers(reel):
    view = last_of(reel, {"a": {"b": 1}, "list": [7]}, shown={"a": 0, "list": PAGE})
    assert texts(view) == {"a": "{'b': 1}", "list": "1 item", "list[0]": "7"}


@pytest.mark.parametrize("count", [2, 4, 5])
def test_a_row_stands_for_the_children_that_are_not_shown(reel, count):
    rows = last_of(reel, {"list": list("abcde")}, shown={"list": count}).rows[1:]
    assert [row.path for row in rows[:count]] == [f"list[{index}]" for index in range(count)]
    more = [(row.type, row.path, row.text) for row in rows[count:]]
    assert more == ([("more", "list", f"{5 - count} more")] if count < 5 else [])


def test_the_top_level_comes_a_page_at_a_time_up_to_a_limit(reel):
    viewer = Viewer(record_states(reel, [0] * (MAX_ROWS + 1)), Echo)
    first = viewer.state(1)
    assert (len(first.rows), first.rows[-1].type, first.more_rows) == (PAGE + 1, "more", False)
    everything = viewer.state(1, shown={first.rows[-1].path: MAX_ROWS + 1})
    assert (len(everything.rows), everything.more_rows) == (MAX_ROWS, True)


@pytest.mark.parametrize("state", [7, {}, "text"])
def test_a_state_without_children_is_one_row(reel, state):
    assert texts(last_of(reel, state)) == {"state": repr(state)}


@pytest.mark.parametrize(
    ("query", "paths"),
    [
        (" MALL ", ["ducks[0].kind"]),
        ("eggs", ["ducks[0].eggs", "ducks[1].eggs"]),
        ("42", ["ducks[1].eggs"]),
        ("ducks[1]", ["ducks[1].kind", "ducks[1].eggs"]),
        ("swan", []),
        ("  ", ["ducks"]),
    ],
)
def test_search_looks_at_paths_and_values_inside_closed_containers(reel, query, paths):
    state = {"ducks": [{"kind": "Mallard", "eggs": 3}, {"kind": "Teal", "eggs": 42}]}
    assert list(texts(last_of(reel, state, query=query))) == paths


def test_matches_show_their_changes_and_leave_out_what_is_gone(reel):
    view = last_of(reel, {"egg": 1, "egg_cup": 1}, {"egg": 2}, query="egg")
    assert changes(view) == {"egg": ("changed", "2", "1")}


def test_search_says_when_it_stopped_early(reel):
    view = last_of(reel, ["egg"] * (MAX_MATCHES + 1), query="egg")
    assert (len(view.rows), view.more_rows) == (MAX_MATCHES, True)


def test_objects_and_arrays_open_like_dicts_and_lists(reel):
    class Duck:
        def __init__(self, x):
            self.x, self.trail = x, numpy.array([0, x], "float32")

    class Pond(Echo):
        def snapshot(self):
            duck = Duck(self.state or 0)
            return {"duck": duck, "leader": duck, "scores": {Duck(0): 1}}

    with tickreel.record(Pond, reel) as run:
        run.step([1])
        run.step([2])
    view = Viewer(reel, Pond).state(2, shown={"duck.trail": PAGE})
    assert changes(view) == {
        "duck": ("changed", "shared Duck", None),
        "duck.trail": ("changed", "float32 array([0.0, 2.0]) · 1 cell changed, by 1 at [1]", None),
        "duck.trail[1]": ("changed", "2.0", "1.0"),
        "duck.x": ("changed", "2", "1"),
    }
    assert [row.text for row in view.rows if row.path == "leader"] == ["<same as duck>"]
