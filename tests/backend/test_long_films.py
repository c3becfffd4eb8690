"""A long reel's verifier stops drawing, and other replays make the film."""

import pytest
from ponds import Pond, leaping_at, like, nudging_at, raising_at, record
from viewer import Viewer, texts, watch

import tickreel
from tickreel.backend import filming, refilming
from tickreel.backend.verdict import verify_and_film
from tickreel.film.format import Chunk
from tickreel.programs.classes import ClassProgram


@pytest.fixture
def is_long(monkeypatch):
    monkeypatch.setattr(filming.DrawingCost, "delays_verdict", lambda *_: True)


def pictures(chunks):
    return [(chunk.first, chunk.last, chunk.path("duck")) for chunk in chunks]


@pytest.mark.parametrize(
    ("ticks", "drawing", "stepping", "stops"),
    [
        (3000, 0.001, 0.001, True),
        (2000, 0.1, 0.001, False),  # short
        (3000, 0.0005, 0.0005, False),  # soon drawn
        (3000, 0.001, 0.01, False),  # a second replay would take nearly as long again
    ],
)
def test_drawing_stops_only_if_it_holds_up_a_long_reel(
    reel, monkeypatch, ticks, drawing, stepping, stops
):
    now = [0.0]
    monkeypatch.setattr(filming, "monotonic", lambda: now[0])

    def step(self, tick):
        now[0] += stepping
        self.x += 1

    def draw(self, scene):
        now[0] += drawing

    chunks = watch(record(reel, ticks), like(step=step, draw=draw)).chunks
    assert [chunk.is_drawn for chunk in chunks] == [True] + [not stops] * (ticks // 100 - 1)


def test_the_verifier_goes_on_with_marks_episodes_and_waypoints(reel, is_long):
    drawn = []

    def step(self, tick):
        self.x += 1
        if tick.number == 250:
            tick.mark("event", "quack")
            tick.end_episode(score=3)

    seen = watch(record(reel, 300), like(step=step, draw=lambda self, _: drawn.append(self.x)))
    assert (seen.conclusion.verdict, seen.conclusion.ticks_checked) == ("verified", 300)
    assert drawn == list(range(101))
    last = seen.chunks[-1]
    assert (last.is_drawn, last.lacks_pictures, last.last) == (False, True, 300)
    assert ([mark.text for mark in last.marks], last.episodes[0].last) == (["quack"], 250)
    assert [waypoint.tick for waypoint in last.waypoints] == [240, 280]


def test_a_film_that_is_kept_is_drawn_whole(reel, is_long):
    sent = []
    programs = [ClassProgram(Pond)]
    verify_and_film(record(reel, 300), programs, lambda x, _: sent.append(x), every_picture=True)
    assert [each.is_drawn for each in sent if isinstance(each, Chunk)] == [True] * 3


@pytest.mark.parametrize(
    ("program", "diverged_at", "warns"),
    [
        (leaping_at(250), 250, False),
        (nudging_at(100), None, True),
        (nudging_at(150), None, False),
        (nudging_at(50, leaping_at(250)), 250, True),
    ],
)
def test_drawing_decides_no_verdict(reel, is_long, program, diverged_at, warns):
    found = watch(record(reel, 300), program).conclusion
    assert (found.diverged_at, found.warning is not None) == (diverged_at, warns)


def test_a_run_that_needs_its_draw_diverges_where_it_would_without(reel, is_long):
    """No guard sees this draw act, and the first replay diverges only once it stops drawing."""

    def step(self, tick):
        self.x += self.hidden[0]
        self.hidden[0] = 0

    def begin(self):
        self.x, self.hidden = 0, [1]

    needy = like(__init__=begin, step=step, draw=lambda self, _: self.hidden.__setitem__(0, 1))
    found = watch(record(reel, 300), needy).conclusion
    assert found.diverged_at == tickreel.verify(reel, programs=[needy]).divergence.tick == 2
    assert found.warning == filming.DRAW_WARNING


@pytest.mark.parametrize(
    "program",
    [
        Pond,
        leaping_at(150),
        raising_at(150, ValueError()),
        raising_at(101, ValueError()),
        like(leaping_at(150), restore=None),
        like(restore=lambda self, state: None),
    ],
)
def test_the_second_replay_draws_what_the_verifier_would(reel, program):
    record(reel, 350)
    assert pictures(Viewer(reel, program).film()) == pictures(watch(reel, program).chunks)


def test_film_says_where_drawing_has_changed_its_run(reel):
    viewer = Viewer(record(reel, 300), nudging_at(150))
    assert [chunk.mismatches for chunk in viewer.film()] == [[], [151], []]
    assert viewer.chunk(1).mismatches == [151]
    assert viewer.chunk(2).path("duck")[0] == (201, 201)
    endless = Viewer(reel, like(nudging_at(150), restore=None))
    assert [chunk.mismatches for chunk in endless.film()] == [[], [151], [151]]


def test_film_says_so_if_only_a_checkpoint_shows_it(reel):
    def draw(self, scene):
        self.reeds += self.x == 150

    program = like(
        reeds=0,
        changes=lambda self: {("x",): self.x},
        snapshot=lambda self: {"x": self.x, "reeds": self.reeds},
        draw=draw,
    )
    chunks = Viewer(record(reel, 300, program), program).film()
    assert [chunk.mismatches for chunk in chunks] == [[], [200], []]


def test_film_says_so_if_drawing_makes_the_program_raise(reel):
    program = like(draw=lambda self, _: setattr(self, "x", None) if self.x == 150 else None)
    chunk = Viewer(record(reel, 300), program).chunk(1)
    assert (chunk.last, chunk.mismatches) == (150, [151])


def test_a_chunk_is_filmed_in_turns_between_other_questions(reel, monkeypatch):
    monkeypatch.setattr(refilming, "_TURN_SECONDS", 0)
    viewer = Viewer(record(reel, 300), Pond)
    assert [viewer.turn(1, awaited=103).kinds for _ in range(2)] == [["chunk-paused"]] * 2
    assert texts(viewer.state(250)) == {"x": "250"}
    [part] = viewer.turn(1, awaited=103).sent_chunks
    assert (part.last, part.complete) == (103, False)
    while "chunk-paused" in (answer := viewer.turn(1)).kinds:
        assert not answer.sent_chunks
    assert answer.chunks[0].picture() == Viewer(reel, Pond).chunk(1).picture()

    viewer.turn(0)
    assert pictures([viewer.chunk(2)]) == pictures([Viewer(reel, Pond).chunk(2)])


def test_playing_on_costs_each_tick_once(reel):
    steps = []
    program = like(step=lambda self, tick: steps.append(Pond.step(self, tick)), restore=None)
    viewer = Viewer(record(reel, 300), program)
    assert [viewer.chunk(index).last for index in range(3)] == [100, 200, 300]
    assert len(steps) == 300
