"""The console has a simulation of its own, at the playhead."""

import io
import sys

import pytest
from ponds import Echo, Pond, leaping_at, raising_at, record, record_states
from viewer import Viewer, texts

from tickreel.backend.console import MAX_OUTPUT


@pytest.fixture
def viewer(reel):
    return Viewer(record(reel, 9), Pond)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("tick, sim.x, state", "(4, 4, {'x': 4})"),
        ("reel.state(7), reel.last_tick", "({'x': 7}, 9)"),
        ("import sys\nprint('a')\nprint('b', file=sys.stderr)\n'c'", "a\nb\n'c'"),
        ("def twice():\n    return 2 * tick\ntwice()", "8"),
        ("x = 1", ""),
        ("state.x + reel.state(7).x", "11"),
        ("d = {'items': {'a': 1}}\nd.items.a, len(d.items()), callable(d.keys)", "(1, 1, True)"),
        ("sim.x += state.x; sim.x", "8"),
        ("class A:\n    __b = 2\n    def b(self): return self.__b\nA().b()", "2"),
        ("import math\nmatch math.pi:\n    case math.pi if state.x: print(state.x)", "4"),
        ("# nothing", ""),
        ("print('\\ud800')", "\\ud800"),
    ],
)
def test_an_entry_shows_what_it_prints_and_its_last_value(viewer, source, text):
    output = viewer.console(4, source)
    assert (output.text, output.failed) == (text, False)


def test_names_stay_and_the_simulation_follows_the_playhead(viewer):
    viewer.console(4, "mine = 5; sim.x = 100; 6")
    assert viewer.console(4, "mine, _, sim.x").text == "(5, 6, 100)"
    assert viewer.console(5, "mine, sim.x").text == "(5, 5)"


def test_step_runs_the_consoles_own_copy(reel):
    viewer = Viewer(record_states(reel, "a", "b"), Echo)
    assert viewer.console(1, "step('z'); tick, state").text == "(2, 'z')"
    assert viewer.console(1, "reel.state(2)").text == "'b'"


def test_nothing_done_there_reaches_the_views_or_the_verdict(viewer):
    assert texts(viewer.state(4)) == {"x": "4"}
    viewer.console(4, "sim.x = 100; step(); reel.close()")
    view = viewer.state(5)
    assert (view.source, texts(view)) == ("matched", {"x": "5"})
    assert viewer.verify().conclusion.verdict == "verified"


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        ("print('before')\n1 / 0", "ZeroDivisionError: division by zero"),
        ("state.y", "there is no field 'y' among ['x']"),
        ("1 +", "SyntaxError: invalid syntax"),
        ("raise SystemExit(3)", "SystemExit: 3"),
        ("reel.state(99)", "it goes from 0 to 9."),
        ("step(object())", "use a tuple or dict instead"),
        ("import sys; sys.stdout.close(); 1 / 0", "ZeroDivisionError: division by zero"),
    ],
)
def test_a_mistake_shows_only_the_users_lines(viewer, source, ending):
    output = viewer.console(4, source)
    assert (output.failed, output.text.endswith(ending)) == (True, True)
    assert ".py" not in output.text
    assert viewer.console(4, "sim.x").text == "4"


@pytest.mark.parametrize("source", ["exit()", "quit(1); print('on')"])
def test_exit_ends_only_the_entry(viewer, monkeypatch, source):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    output = viewer.console(4, source)
    assert (output.text, output.failed) == (
        "The console stays open. Stop starts its Python anew.",
        False,
    )
    assert not sys.stdin.closed


def test_output_is_cut_off(viewer):
    text = viewer.console(0, "for _ in range(300): print('x' * 1000)").text
    assert (len(text), text[-1]) == (MAX_OUTPUT, "…")


def test_a_simulation_that_has_diverged_says_so(reel):
    output = Viewer(record(reel, 9), leaping_at(3)).console(4, "sim.x")
    assert output.text == "The program stops matching the reel at tick 3.\n104"


def test_after_a_crash_there_is_no_simulation(reel):
    viewer = Viewer(record(reel, 9), raising_at(3, KeyError()))
    assert viewer.console(4, "sim, state").text.endswith("(None, None)")
    assert viewer.console(4, "step()").text.endswith("There is no simulation at this tick.")


def test_without_the_program_there_are_the_stored_states(reel):
    viewer = Viewer(record(reel, 9))
    assert viewer.console(9, "sim, state").text.endswith("(None, {'x': 9})")
    assert viewer.console(8, "sim, state").text.endswith("(None, None)")
