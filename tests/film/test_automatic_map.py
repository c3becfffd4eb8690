"""The map of a program without `draw`."""

import io
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from types import SimpleNamespace
from typing import NamedTuple

import mesa
import networkx as nx
import numpy as np
import pygame
import pytest
from mesa import examples
from ponds import like, record
from viewer import Viewer

from tickreel.backend.filming import MAP_WARNING
from tickreel.drawing.automatic.painter import AutomaticMap
from tickreel.drawing.automatic.search import MOST_POINTS
from tickreel.drawing.scene import Scene
from tickreel.programs.classes import describe
from tickreel.sim.engine import Engine
from tickreel.sim.values import encode


@dataclass
class Wolf:
    id: int
    x: float
    y: float


class Sheep:
    __slots__ = ("id", "pos")

    def __init__(self, id, pos):
        self.id, self.pos = id, pos


class Point(NamedTuple):
    x: float
    y: float


class Mood(Enum):
    CALM = 1


class Holder:
    def step(self):
        pass


def map_of(program=Holder, **attributes):
    engine = Engine(describe(program), config=encode({}), seed=1, rate=1)
    vars(engine.sim).update(attributes)
    return AutomaticMap(engine)


def figures(automatic):
    parts = automatic.picture(Scene())
    return {id: figure for part in parts for (_, id), figure in part.figures.items()}


def heatmaps(automatic):
    """By place: its name, and which cells differ from the first."""
    found = {}
    for part in automatic.picture(Scene()):
        for place, strokes in part.backdrops.items():
            for stroke in (stroke for stroke in strokes if "scale" in stroke):
                image = pygame.image.load(io.BytesIO(stroke["sprite"].image))
                cells = pygame.surfarray.array2d(image).T
                found[place] = stroke["scale"].name, cells != cells[0, 0]
    return found


@pytest.mark.parametrize(
    ("state", "spots"),
    [
        ({"x": 1, "y": 2}, {"Holder": (1, 2)}),
        ({"ball_x": 1, "ball_y": 2, "max_x": 9, "max_y": 9}, {"ball": (1, 2)}),
        ({"goal_pos": (1, 2), "velocity": Point(3, 4), "pair": (5, 6)}, {"goal_pos": (1, 2)}),
        (
            {"a": {"b": [Wolf(1, 1, 2)], "c": (Sheep(1, np.array([3.0, 4])), Sheep(2, None))}},
            {"Wolf 1": (1, 2), "Sheep 1": (3, 4)},
        ),
        (
            {"folk": {"ada": {"position": Point(1, 2)}, 7: {"row": 4, "col": 3}}},
            {"ada": (1, 2), "folk 7": (3, 4)},
        ),
        (
            {"ships": [SimpleNamespace(rect=pygame.Rect(0, 0, 2, 4), goal=Point(8, 9))]},
            {"ships[0]": (1, 2)},
        ),
        ({"ball": pygame.Vector2(1, 2), "history": [Point(3, 4)]}, {"ball": (1, 2)}),
        (
            {"positions": np.arange(4).reshape(2, 2)},
            {"positions[0]": (0, 1), "positions[1]": (2, 3)},
        ),
        ({"x": np.array([1]), "y": np.array([2])}, {"points[0]": (1, 2)}),
        (
            {"twins": [{"name": "a", "x": 1, "y": 2}, {"name": "a", "x": 3, "y": 4}]},
            {"twins[0]": (1, 2), "twins[1]": (3, 4)},
        ),
        (
            {"herd": {Sheep(None, (3, 4)), Sheep(None, (1, 2))}},
            {"herd[0]": (1, 2), "herd[1]": (3, 4)},
        ),
        ({"x": "a", "y": True, "pos": 3, "far": Point(np.nan, 0), "rows": [[1, 2, 3]] * 9}, {}),
    ],
)
def test_what_has_a_position_is_found_and_named(state, spots):
    automatic = map_of(**state)
    assert {id: (each.x, each.y) for id, each in figures(automatic).items()} == spots
    assert automatic.has_anything(quick=False) == bool(spots)


def test_a_figure_has_its_kind_colour_size_and_facing():
    folk = {
        "a": {"x": 0, "y": 0, "team": "red", "hurt": True},
        "b": {"x": 0, "y": 0, "mood": Mood.CALM, "velocity": (0, 2)},
        "c": {"x": 0, "y": 0, "is_ill": False, "color": (255, 0, 0), "radius": 3},
    }
    a, b, c = figures(map_of(folk=folk)).values()
    assert [each.look.kind for each in (a, b, c)] == ["folk: red", "folk: calm", "folk: not is ill"]
    assert (b.look.shape, b.facing) == ("triangle", np.pi / 2)
    assert (c.look.color, c.look.width) == ("#ff0000", 6)


def test_a_large_array_of_points_is_sampled_and_says_so():
    count = 3 * MOST_POINTS
    found = figures(map_of(pos=np.arange(2 * count).reshape(-1, 2), team=np.arange(count) % 2))
    assert len(found) == MOST_POINTS
    assert (found["pos[3]"].x, found["pos[3]"].look.kind) == (6, "pos: team 1 (1 in 3 shown)")


def test_the_search_only_reads():
    class Lazy:
        @cached_property
        def pos(self):
            return 1, 2

        def __repr__(self):
            raise AssertionError

    lazy, numbers = Lazy(), iter([Point(1, 2)])
    automatic = map_of(lazy=lazy, numbers=numbers, one={"x": 0, "y": 0, "pet": lazy})
    assert [*figures(automatic)] == ["one"]
    assert automatic.panels(("actor", "one"))[0].rows == [("x", "0"), ("y", "0"), ("pet", "Lazy")]
    assert (vars(lazy), [*numbers], automatic.ran_program_code) == ({}, [(1, 2)], False)


class Ant:
    def __init__(self):
        self.x, self.y = 4, 1
        self.scent, self.food = np.zeros((6, 6)), np.zeros((6, 6))
        self.scent[self.x, self.y] = self.food[self.y][self.x] = 1

    def step(self):
        pass


def test_fields_agree_with_figures_on_their_axes_and_each_has_a_place():
    automatic = map_of(Ant, width=7, height=5, tide=[[0] * 5] * 6 + [[0, 1, 0, 0, 0]])
    found = {
        place: (name, np.argwhere(cells).tolist())
        for place, (name, cells) in heatmaps(automatic).items()
    }
    assert found == {
        "main": ("food", [[1, 4]]),
        "field scent": ("scent", [[1, 4]]),
        "field tide": ("tide", [[1, 6]]),
    }


def test_figures_in_other_units_do_not_stand_on_a_field():
    assert [*heatmaps(map_of(x=640, y=480, weights=np.eye(8)))] == ["field weights"]


class Latecomer:
    def __init__(self):
        self.ticks, self.folk = 0, []

    def step(self):
        self.ticks += 1
        if self.ticks == 110:
            self.folk.append(Wolf(1, 2, 3))


def test_a_map_comes_when_there_is_something_to_draw_and_is_the_same_when_filmed_again(reel):
    viewer = Viewer(record(reel, 250, Latecomer), Latecomer)
    answers = viewer.verify()
    assert [status.draws for status in answers.all("program-status")] == [False, True]
    assert [chunk.lacks_pictures for chunk in answers.chunks] == [False, True, False]
    assert viewer.chunk(1).path("Wolf 1") == [(110, 2)]
    assert viewer.chunk(2).picture() == answers.chunks[2].picture()
    [panel] = viewer.state(120, actor="Wolf 1").panels
    assert (panel.title, panel.rows) == ("Wolf", [["id", "1"], ["x", "2"], ["y", "3"]])


def test_a_program_with_nothing_to_draw_is_seldom_searched(reel):
    asked = []

    def snapshot(self):
        asked.append(self.x)
        return {"x": self.x}

    program = like(draw=None, snapshot=snapshot)
    viewer = Viewer(record(reel, 1000, program, checkpoint_every=500), program)
    asked.clear()
    assert viewer.verify().one("program-status").draws is False
    assert 1000 < len(asked) < 1070


class Forgetful:
    """Reading its position hides a changed rule."""

    name, stride, unchecked = "forgetful", 1, ("stumble",)

    def __init__(self):
        self.along = self.stumble = 0

    def step(self):
        self.along += 1 + self.stumble
        self.stumble = self.stride - 1

    @property
    def pos(self):
        self.stumble = 0
        return self.along, 0


def test_a_property_that_writes_does_not_decide_the_verdict(reel):
    class Counting(Forgetful):
        @property
        def pos(self):
            self.along += 1
            return 0, 0

    record(reel, 5, Forgetful)
    spoiled = Viewer(reel, Counting).verify().conclusion
    assert (spoiled.verdict, spoiled.warning) == ("verified", MAP_WARNING)
    assert Viewer(reel, like(Forgetful, stride=2)).verify().conclusion.verdict == "diverged"


@pytest.mark.parametrize(
    ("model", "kinds", "plots"),
    [
        (examples.Schelling, {"SchellingAgent: type 0", "SchellingAgent: type 1"}, 4),
        (
            examples.WolfSheep,
            {"Wolf", "Sheep", "GrassPatch: fully grown", "GrassPatch: not fully grown"},
            3,
        ),
        (examples.BoidFlockers, {"Boid"}, 0),
        (examples.VirusOnNetwork, {"VirusAgent: infected", "VirusAgent: susceptible"}, 4),
    ],
)
def test_mesas_examples_have_a_map_and_their_series(reel, model, kinds, plots):
    answers = Viewer(record(reel, 1, model), model).verify()
    [chunk], conclusion = answers.chunks, answers.conclusion
    assert (conclusion.verdict, conclusion.warning, chunk.problem) == ("verified", None, None)
    assert {look.kind for look in chunk.looks} >= kinds
    assert len(chunk.plots) == plots
    assert chunk.stages[0].places[0].bounds is not None


@pytest.mark.parametrize(("x", "bounds"), [(2, (-0.5, -0.5, 3.5, 3.5)), (9, None)])
def test_the_bounds_of_the_ground_never_clip_a_figure(x, bounds):
    wolves = [Wolf(1, 1, 1), Wolf(2, 0, 3), Wolf(3, x, 2)]
    parts = map_of(grass=np.eye(4), wolves=wolves).picture(Scene())
    assert [place.bounds for part in parts for place in part.places.values()] == [bounds]


class Legacy(mesa.Model):
    def __init__(self):
        super().__init__(seed=0)
        layer = mesa.space.PropertyLayer("sugar", 3, 2, 0.0, dtype=float)
        layer.data[2, 1] = 1
        self.grid = mesa.space.MultiGrid(3, 2, False, layer)
        self.datacollector = mesa.DataCollector({"steps": "steps", "words": lambda _: "none"})
        for _ in range(2):
            self.grid.place_agent(mesa.Agent(self), (2, 1))

    def step(self):
        self.datacollector.collect(self)


@pytest.mark.filterwarnings("ignore")
def test_mesas_legacy_spaces_are_read_with_their_layers():
    automatic = map_of(Legacy)
    assert [(each.x, each.y) for each in figures(automatic).values()] == [(1.8, 1), (2.2, 1)]
    assert np.argwhere(heatmaps(automatic)["main"][1]).tolist() == [[1, 2]]

    model, graph = mesa.Model(), nx.Graph([("a", "b")])
    model.grid = mesa.space.NetworkGrid(graph)
    model.grid.place_agent(mesa.Agent(model), "a")
    cached = set(vars(graph))
    assert [(each.x, each.y) for each in figures(map_of(model=model)).values()] == [(0, -3)]
    assert set(vars(graph)) == cached


@pytest.mark.filterwarnings("ignore")
def test_a_model_that_draws_itself_keeps_its_series(reel):
    model = like(Legacy, draw=lambda self, scene: scene.actor("own", 0, 0))
    [chunk] = Viewer(record(reel, 2, model), model).verify().chunks
    assert [track.id for track in chunk.tracks] == ["own"]
    assert [(plot.name, plot.ticks, plot.values) for plot in chunk.plots] == [
        ("steps", [1, 2], [1, 2])
    ]
