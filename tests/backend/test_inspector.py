"""The state at a tick, and an actor's panels."""

import itertools

import pytest
from ponds import Pond, leaping_at, like, raising_at, record
from viewer import MAX_ITEMS, Viewer, kind_of, texts

from tickreel.panels import Chart, Graph, List, Table


@pytest.mark.parametrize("program", [Pond, like(restore=None)], ids=["restores", "does not"])
def test_any_tick_can_be_asked_for_in_any_order(reel, program):
    viewer = Viewer(record(reel, 25, program, checkpoint_every=10), program)
    for tick in (17, 18, 18, 3, 25, 10, 11, 1):
        view = viewer.state(tick)
        assert (view.tick, view.source, view.notice) == (tick, "matched", None)
        assert [(row.text, row.was) for row in view.rows] == [(str(tick), str(tick - 1))]


@pytest.mark.parametrize("start", [0, 7])
def test_a_verification_sends_the_baseline_with_nothing_marked_as_changed(reel, start):
    viewer = Viewer(record(reel, 3, start=start), Pond)
    early = viewer.verify().one("state-view")
    assert early == viewer.state(start)
    assert [(row.text, row.change) for row in early.rows] == [(str(start), None)]


def test_a_diverged_reel_shows_what_the_program_does_now(reel):
    viewer = Viewer(record(reel, 25), leaping_at(12))
    after, before = viewer.state(15), viewer.state(11)
    assert (after.source, texts(after)) == ("differs", {"x": "115"})
    assert "at tick 12" in after.notice
    assert (before.source, before.notice, texts(before)) == ("matched", None, {"x": "11"})


def test_there_is_no_state_once_the_program_has_raised(reel):
    viewer = Viewer(record(reel, 25), raising_at(12, KeyError()))
    view = viewer.state(15)
    assert (view.source, view.rows) == ("none", [])
    assert "KeyError at tick 12" in view.notice
    assert texts(viewer.state(11)) == {"x": "11"}


def test_a_restore_that_forgets_something_is_pointed_out(reel):
    forgetful = like(restore=lambda self, state: None)
    view = Viewer(record(reel, 25, checkpoint_every=10), forgetful).state(22)
    assert (view.source, texts(view)) == ("matched", {"x": "22"})
    assert "restore" in view.notice


def test_without_its_program_a_reel_shows_the_states_that_it_stores(reel):
    viewer = Viewer(record(reel, 25, checkpoint_every=10))
    for asked, stored in [(0, 0), (9, 0), (10, 10), (24, 20), (25, 25)]:
        view = viewer.state(asked, actor="duck")
        assert (view.tick, view.source, texts(view)) == (stored, "stored", {"x": str(stored)})
        assert view.notice.startswith("Not verified")
    assert viewer.chunk(0) is None


def test_another_revision_runs_only_when_that_is_asked_for(reel):
    record(reel, 5)
    assert Viewer(reel, like(revision="2")).state(3).source == "stored"
    assert Viewer(reel, like(revision="2"), any_revision=True).state(3).source == "matched"


def test_an_inspect_that_changes_the_state_does_not_spoil_later_states(reel):
    def inspect(self, actor):
        self.x += 1000

    viewer = Viewer(record(reel, 25), like(inspect=inspect))
    for tick in (5, 5, 6, 9, 2):
        view = viewer.state(tick, actor="duck")
        assert (view.source, view.notice, texts(view)) == ("matched", None, {"x": str(tick)})


@pytest.mark.parametrize("error", [ValueError, KeyError, SystemExit])
def test_an_inspect_that_raises_shows_its_traceback_beside_the_state(reel, error):
    def inspect(self, actor):
        raise error(404)

    view = Viewer(record(reel, 5), like(inspect=inspect)).state(3, actor="duck")
    assert view.inspect_problem.endswith(f"{error.__name__}: 404")
    assert (view.source, texts(view), view.panels) == ("matched", {"x": "3"}, [])


def test_failing_to_find_an_actor_who_is_not_drawn_is_no_problem(reel):
    view = Viewer(record(reel, 5), like(inspect=lambda self, id: {}[id])).state(3, actor="swan")
    assert (view.panels, view.inspect_problem) == ([], None)


def test_inspect_gets_the_tick_on_screen_and_the_id_as_draw_gave_it(reel):
    program = like(
        draw=lambda self, scene: scene.actor(7, 0, 0),
        inspect=lambda self, actor: [List("Seen", [repr(actor), self.x])],
    )
    viewer = Viewer(record(reel, 5), program)
    view = viewer.state(3, actor="7")
    assert (view.actor, view.panels[0].items) == ("7", ["7", "3"])
    assert viewer.state(3).panels == []


def inspected(reel, returned):
    program = like(inspect=lambda self, actor: returned)
    return Viewer(record(reel, 0), program).state(0, actor="duck")


def test_tables_and_lists_show_strings_bare_and_other_values_as_python(reel):
    returned = [
        Table("Rows", [("a", None), (1.5, ["b"])], columns=("One", "Two")),
        Table("Dict", {"k": (1,)}),
        List("Items", ["a", {"b": 2}]),
    ]
    rows, mapping, items = shown = inspected(reel, returned).panels
    assert [(kind_of(panel), panel.title) for panel in shown] == [
        ("table", "Rows"),
        ("table", "Dict"),
        ("list", "Items"),
    ]
    assert (rows.columns, rows.rows) == (["One", "Two"], [["a", "None"], ["1.5", "['b']"]])
    assert (mapping.columns, mapping.rows) == ([], [["k", "(1,)"]])
    assert items.items == ["a", "{'b': 2}"]


def test_a_chart_keeps_its_gaps_and_counts_from_zero_without_x(reel):
    returned = [Chart("A", {"short": [5], "long": [1, None, 3]}), Chart("B", {"y": [1]}, x=[10])]
    counted, given = inspected(reel, returned).panels
    assert counted.series == [("short", [5]), ("long", [1, None, 3])]
    assert (counted.x, given.x) == ([0, 1, 2], [10])


@pytest.mark.parametrize("active", [["run"], "run"])
def test_a_graph_gets_the_nodes_of_its_edges(reel, active):
    edges = [("idle", "run", "go"), ("run", 3)]
    [graph] = inspected(reel, [Graph("G", edges, nodes=["lone", "run"], active=active)]).panels
    assert graph.nodes == ["lone", "run", "idle", "3"]
    assert (graph.edges, graph.active) == ([("idle", "run", "go"), ("run", "3", "")], ["run"])


def test_a_lone_and_endless_panel_is_cut_short(reel):
    [panel] = inspected(reel, List("All", itertools.count())).panels
    assert panel.items == [str(number) for number in range(MAX_ITEMS)]


def test_inspect_may_return_nothing(reel):
    view = inspected(reel, None)
    assert (view.panels, view.inspect_problem) == ([], None)


@pytest.mark.parametrize(("returned", "kind"), [({"a": 1}, "dict"), ("hi", "str"), ([1], "int")])
def test_what_is_not_a_panel_is_named(reel, returned, kind):
    problem = inspected(reel, returned).inspect_problem
    assert f"returned a {kind}" in problem
    assert "tickreel.panels" in problem
