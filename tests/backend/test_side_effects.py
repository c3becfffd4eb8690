"""A `draw` or `inspect` that changes the simulation must not change a verdict or a state."""

import pytest
from ponds import Pond, leaping_at, like, record
from rooms import Table, world
from viewer import Viewer, texts, watch

import tickreel
from tickreel.backend import verdict as screening
from tickreel.backend.filming import DRAW_WARNING
from tickreel.room import Room


class Marsh(Pond):
    """Its `changes()` leaves out the reeds, and its snapshot the frogs."""

    def __init__(self):
        self.x, self.reeds, self.frogs = 0, [0], 0

    def step(self, tick):
        self.x += 1 + self.frogs

    def changes(self):
        return {("x",): self.x}

    def snapshot(self):
        return {"x": self.x, "reeds": self.reeds}

    def restore(self, state):
        self.x, self.reeds = state["x"], state["reeds"]


PlainMarsh = like(Marsh, changes=None)


def leap(sim):
    sim.x += 100


def grow_reed(sim):
    sim.reeds[0] += 1


def add_frog(sim):
    sim.frogs += 1


def drawing_with(effect, program, when=lambda x: True):
    return like(program, draw=lambda self, scene: when(self.x) and effect(self))


def inspecting_with(effect, program):
    def inspect(self, actor):
        effect(self)
        return [tickreel.panels.List("Seen", [f"{self.x} {self.reeds} {self.frogs}"])]

    return like(program, inspect=inspect)


EFFECTS = pytest.mark.parametrize(
    ("effect", "program"),
    [(leap, PlainMarsh), (add_frog, PlainMarsh), (leap, Marsh), (grow_reed, Marsh)],
)


@EFFECTS
def test_a_draw_that_acts_on_one_tick_cannot_hide_a_divergence(reel, effect, program):
    with tickreel.record(program, reel) as run:
        for _ in range(9):
            run.step()
            if run.tick == 3:
                effect(run.sim)  # as the game's own loop did when it drew
    drawing = drawing_with(effect, program, lambda x: x == 3)
    report, seen = tickreel.verify(reel, programs=[drawing]), watch(reel, drawing).conclusion
    assert (seen.verdict, seen.diverged_at) == ("diverged", report.divergence.tick)
    assert "draw() changes the simulation" in seen.warning


@EFFECTS
def test_a_draw_that_acts_on_one_tick_cannot_cause_a_divergence(reel, effect, program):
    seen = watch(record(reel, 9, program), drawing_with(effect, program, lambda x: x == 3))
    assert seen.conclusion.verdict == "verified"
    assert "draw() changes the simulation" in seen.conclusion.warning


@pytest.mark.parametrize("effect", [lambda sim: None, grow_reed])
def test_a_reel_that_matches_only_as_the_second_run_of_a_process_diverges(reel, effect):
    runs = []  # as a library counts the ids that it has given out

    def step(self, tick):
        Marsh.step(self, tick)
        if tick.number == 3:
            runs.append(self)
            self.x += 100 * (len(runs) == 2)

    program = like(PlainMarsh, step=step)
    runs.append("an earlier run")
    record(reel, 9, program)
    runs.clear()
    seen = watch(reel, drawing_with(effect, program, lambda x: x == 5)).conclusion
    assert (seen.verdict, seen.diverged_at, seen.warning) == ("diverged", 3, None)


def test_a_draw_that_only_keeps_a_cache_gets_no_warning(reel):
    caching = drawing_with(lambda sim: setattr(sim, "sprite", object()), Pond)
    seen = watch(record(reel, 9), caching).conclusion
    assert (seen.verdict, seen.warning) == ("verified", None)


def test_a_draw_that_only_reads_costs_no_second_replay(reel):
    steps = []
    counting = like(step=lambda self, tick: steps.append(Pond.step(self, tick)))
    watch(record(reel, 9), counting)
    assert len(steps) == 9


@EFFECTS
def test_inspecting_again_shows_the_same(reel, effect, program):
    viewer = Viewer(record(reel, 9, program), inspecting_with(effect, program))
    first, *later = [viewer.state(4, actor="duck") for _ in range(3)]
    assert (len(first.panels), later) == (1, [first, first])
    assert viewer.state(5) == Viewer(reel, program).state(5)


@pytest.mark.parametrize("effect", [leap, grow_reed, add_frog])
def test_inspecting_after_a_divergence_leaves_later_states_alone(reel, effect):
    viewer = Viewer(record(reel, 9, PlainMarsh), inspecting_with(effect, leaping_at(3, PlainMarsh)))
    viewer.state(4, actor="duck")
    honest = Viewer(reel, leaping_at(3, PlainMarsh))
    assert viewer.state(5, actor="duck").source == "differs"
    assert viewer.state(6) == honest.state(6)


def test_hidden_state_that_inspect_changes_after_a_divergence_is_dropped(reel):
    def step(self, tick):
        Marsh.step(self, tick)
        self.x += 100 * (tick.number == 3)

    viewer = Viewer(
        record(reel, 9, PlainMarsh), inspecting_with(add_frog, like(PlainMarsh, step=step))
    )
    viewer.state(4, actor="duck")
    assert texts(viewer.state(5))["x"] == "105"


@pytest.mark.parametrize("program", [Marsh, like(leaping_at(3, PlainMarsh), restore=None)])
def test_filming_leaves_later_states_alone(reel, program):
    """Neither a digest of changes nor a run that has diverged would notice."""
    record(reel, 110, Marsh if program is Marsh else PlainMarsh)
    viewer = Viewer(reel, drawing_with(grow_reed, program, lambda x: x >= 100))
    viewer.state(4)
    assert viewer.chunk(0).last == 100
    assert viewer.state(102) == Viewer(reel, program).state(102)


class MeddlingRoom(Room):
    def draw(self, scene):
        self._state.facts.rows["drawn"] = True


def test_the_rooms_own_draw_is_trusted_and_an_operators_is_not(tmp_path, monkeypatch):
    table = Table(world(), path=tmp_path / "room.reel")
    table.run.close()
    replays, observe = [], screening.observe
    monkeypatch.setattr(
        screening, "observe", lambda *args, **rest: replays.append(1) or observe(*args, **rest)
    )
    assert watch(tmp_path / "room.reel", Room).conclusion.verdict == "verified"
    assert len(replays) == 1
    concluded = watch(tmp_path / "room.reel", MeddlingRoom).conclusion
    assert (concluded.verdict, concluded.warning) == ("verified", DRAW_WARNING)
