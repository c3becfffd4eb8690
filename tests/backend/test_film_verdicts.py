"""Nothing that `draw` does decides a verdict."""

import json

import pytest
from ponds import Pond, leaping_at, like, nudging_at, record
from viewer import Viewer, kind_of, texts, watch

from tickreel.backend.verdict import verify_and_film
from tickreel.programs.classes import ClassProgram
from tickreel.sim.progress import Interval


@pytest.mark.parametrize("error", [ValueError, SystemExit])
def test_a_draw_that_raises_blanks_its_ticks_and_leaves_the_verdict(reel, error):
    def draw(self, scene):
        scene.actor("duck", 1, 0)
        if self.x in (3, 4):
            raise error(f"no paint at {self.x}")

    seen = watch(record(reel, 105), like(draw=draw))
    assert (seen.conclusion.verdict, seen.conclusion.warning) == ("verified", None)
    first, second = seen.chunks
    assert first.path("duck") == [(0, 1), (3, None), (5, 1)]
    assert (first.problem.tick, second.problem) == (3, None)
    assert first.problem.traceback.endswith(f"{error.__name__}: no paint at 3")
    assert 'File "test_film_verdicts.py"' in first.problem.traceback
    assert first.problem.traceback.count("File ") == 1


def test_a_group_that_raised_is_painted_afresh(reel):
    def draw(self, scene):
        scene.group("bank", 1, lambda scene: scene.thing("reed", 6 / self.x, 0))

    [chunk] = watch(record(reel, 3), like(draw=draw)).chunks
    assert (chunk.problem.tick, chunk.path("reed", "thing")) == (0, [(1, 6)])


@pytest.mark.parametrize("tick", [0, 5, 16, 39])
def test_a_draw_that_changes_the_state_causes_no_divergence(reel, tick):
    conclusion = watch(record(reel, 40), nudging_at(tick)).conclusion
    assert (conclusion.verdict, conclusion.ticks_checked) == ("verified", 40)
    assert "draw() changes the simulation" in conclusion.warning
    assert json.loads(conclusion.shareable.json)["verdict"] == "verified"


def test_a_real_divergence_is_found_beyond_the_one_that_draw_causes(reel):
    conclusion = watch(record(reel, 40), nudging_at(5, leaping_at(30))).conclusion
    assert (conclusion.verdict, conclusion.diverged_at) == ("diverged", 30)
    assert "draw() changes the simulation" in conclusion.warning


def test_a_draw_that_changes_the_state_hides_no_divergence(reel):
    class Sweeper(Pond):
        """The last tick's litter is swept by `step`."""

        def __init__(self):
            self.litter = []

        def step(self, tick):
            self.litter = [tick.number]

        def snapshot(self):
            return {"litter": self.litter}

    class SweepsInDraw(Sweeper):
        def step(self, tick):
            self.litter.append(tick.number)

        def draw(self, scene):
            self.litter = []

    conclusion = watch(record(reel, 40, Sweeper), SweepsInDraw).conclusion
    assert (conclusion.verdict, conclusion.diverged_at) == ("diverged", 2)
    assert "draw() changes the simulation" in conclusion.warning


def test_a_draw_that_breaks_the_snapshot_leaves_the_verdict(reel):
    def draw(self, scene):
        self.x = object()

    conclusion = watch(record(reel, 5), like(draw=draw)).conclusion
    assert conclusion.verdict == "verified"
    assert "draw() changes the simulation" in conclusion.warning


def test_a_draw_that_only_reads_is_not_blamed_for_a_divergence(reel):
    conclusion = watch(record(reel, 40), leaping_at(30)).conclusion
    assert (conclusion.diverged_at, conclusion.warning) == (30, None)


def test_filming_a_chunk_does_not_spoil_later_states(reel):
    viewer = Viewer(record(reel, 150), nudging_at(98))
    viewer.chunk(0)
    for tick in (100, 101, 99):
        view = viewer.state(tick)
        assert (view.source, view.notice, texts(view)) == ("matched", None, {"x": str(tick)})


def test_no_sign_of_life_says_reading_once_the_outline_is_sent(reel, monkeypatch):
    """The page would start another Python for a long reel, and leave it idle."""
    record(reel, 5)
    monkeypatch.setattr(Interval, "due", lambda self: True)
    sent = []
    verify_and_film(reel, [ClassProgram(Pond)], lambda message, _: sent.append(message))
    phases = [getattr(message, "phase", kind_of(message)) for message in sent]
    assert "reading" in phases[: phases.index("outline")]
    assert "reading" not in phases[phases.index("outline") :]
