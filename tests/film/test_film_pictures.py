"""Arrays, surfaces, heatmaps and plots on film."""

import io
import math

import numpy as np
import pygame
import pytest
from ponds import like, record
from viewer import Viewer

from tickreel import Scene, UsageError
from tickreel.backend import verdict

RED, BLUE, CLEAR = (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)
BLACK, GREY, WHITE = ((level, level, level, 255) for level in (0, 128, 255))


def painted(reel, paint):
    """The one stroke that `paint` makes, and its pixels as another decoder reads them."""
    chunk = Viewer(record(reel, 0), like(draw=lambda self, scene: paint(scene))).chunk(0)
    assert chunk.problem is None
    [stroke] = chunk.strokes(chunk.stages[0].places[0])
    loaded = pygame.image.load(io.BytesIO(chunk.image(stroke["sprite"]["image"])))
    surface = pygame.Surface(loaded.get_size(), pygame.SRCALPHA)
    surface.blit(loaded, (0, 0))
    width, height = surface.get_size()
    rows = [[tuple(surface.get_at((x, y))) for x in range(width)] for y in range(height)]
    return stroke, [[pixel if pixel[3] else CLEAR for pixel in row] for row in rows]


def surface_of(flags=0, key=None):
    surface = pygame.Surface((2, 1), flags)
    surface.set_at((0, 0), RED)
    surface.set_colorkey(key)
    return surface


@pytest.mark.parametrize(
    ("image", "pixels"),
    [
        (np.array([[RED[:3]], [BLUE[:3]]], "u1"), [[RED], [BLUE]]),
        (np.array([[RED[:3]], [BLUE[:3]]]).transpose(1, 0, 2), [[RED, BLUE]]),
        (np.array([[[1.01, 0, -0.1, 1], [0, 1, 0, math.nan]]]), [[RED, CLEAR]]),
        (np.array([[0, 0.5, 1]], "f2"), [[BLACK, GREY, WHITE]]),
        (np.array([[[True], [False]]]), [[WHITE, BLACK]]),
        (surface_of(), [[RED, BLACK]]),
        (surface_of(pygame.SRCALPHA), [[RED, CLEAR]]),
        (surface_of(key=BLACK), [[RED, CLEAR]]),
        (surface_of, [[RED, BLACK]]),
    ],
)
def test_an_array_or_a_surface_becomes_a_picture_of_the_same_pixels(reel, image, pixels):
    assert painted(reel, lambda scene: scene.image(image, 0, 0, 1, 1))[1] == pixels


@pytest.mark.parametrize("form", [list, np.array])
@pytest.mark.parametrize(
    ("grid", "ends", "pixels", "scale"),
    [
        ([[2, 4], [6, 2]], {}, [[BLACK, GREY], [WHITE, BLACK]], (2, 6)),
        ([[math.nan, -math.inf, 1, 3]], {}, [[CLEAR, BLACK, BLACK, WHITE]], (1, 3)),
        ([[-5, 1, 9]], {"low": 0, "high": 2}, [[BLACK, GREY, WHITE]], (0, 2)),
        ([[1, 2]], {"low": 0}, [[GREY, WHITE]], (0, 2)),
        ([[-1e308, 0, 1e308]], {}, [[BLACK, GREY, WHITE]], (-1e308, 1e308)),
        ([[True, True]], {}, [[WHITE, WHITE]], (0, 1)),
        ([[7, 7]], {}, [[BLACK, BLACK]], (7, 7)),
        ([[math.nan]], {}, [[CLEAR]], (0, 1)),
    ],
)
def test_a_heatmap_spreads_its_colours_over_its_range(reel, form, grid, ends, pixels, scale):
    stroke, found = painted(
        reel, lambda scene: scene.heatmap(form(grid), colors=[BLACK, WHITE], size=2, **ends)
    )
    assert found == pixels
    assert (stroke["scale"]["low"], stroke["scale"]["high"]) == scale
    box = [stroke[side] for side in ("left", "top", "width", "height")]
    assert box == [-1, -1, 2 * len(grid[0]), 2 * len(grid)]


@pytest.mark.parametrize(
    ("paint", "message"),
    [
        (lambda scene: scene.image(np.zeros((3, 8, 8)), 0, 0, 1, 1), r"not \(3, 8, 8\)"),
        (lambda scene: scene.image(np.full((1, 1), 255.0), 0, 0, 1, 1), "divide them by 255"),
        (lambda scene: scene.image(np.full((1, 1), 256), 0, 0, 1, 1), "from 0 to 255"),
        (lambda scene: scene.image("a.png", 0, 0, 1, 1), "not a str"),
        (lambda scene: scene.heatmap(np.zeros(3)), "2-D array"),
        (lambda scene: scene.heatmap(["ab"]), "rows of numbers"),
        (lambda scene: scene.heatmap([[1]], low=2, high=1), "in that order"),
        (lambda scene: scene.heatmap([[1]], colors=["red", "blue"]), "#ff8800"),
        (lambda scene: scene.plot("mood", "calm"), "scene.span"),
    ],
)
def test_what_cannot_be_painted_is_refused(paint, message):
    with pytest.raises(UsageError, match=message):
        paint(Scene())


def test_costly_pictures_are_left_to_be_filmed_when_they_are_looked_at(reel, monkeypatch):
    monkeypatch.setattr(verdict, "PICTURE_BUDGET", 1000)
    rendered = []

    def draw(self, scene):
        scene.image(lambda: rendered.append(self.x) or np.full((2, 2), self.x), 0, 0, 1, 1)
        scene.plot("x", self.x)

    viewer = Viewer(record(reel, 150), like(draw=draw))
    first, second = viewer.verify().chunks
    assert rendered == list(range(101))
    assert (first.lacks_pictures, len(first.stages)) == (False, 101)
    assert (second.lacks_pictures, second.images) == (True, {})
    again = viewer.chunk(1)
    assert (again.lacks_pictures, len(again.images), again.plots) == (False, 50, second.plots)


def test_a_plot_keeps_its_changes_and_its_gaps(reel):
    def draw(self, scene):
        if self.x != 3:
            scene.plot("half", np.int64(self.x // 2) if self.x < 5 else math.nan)
        scene.group("still", 1, lambda scene: scene.plot("one", True))

    [chunk] = Viewer(record(reel, 6), like(draw=draw)).verify().chunks
    assert [(plot.name, plot.ticks, plot.values) for plot in chunk.plots] == [
        ("half", [0, 2, 3, 4, 5], [0, 1, None, 2, None]),
        ("one", [0], [1]),
    ]


def test_the_ends_of_episodes_reach_the_film_with_their_figures(reel):
    def step(self, tick):
        if tick.number in (2, 101):
            tick.end_episode(reward=tick.number, loss=math.nan)

    chunks = Viewer(record(reel, 102, like(step=step)), like(step=step)).verify().chunks
    assert [[(each.last, each.numbers) for each in chunk.episodes] for chunk in chunks] == [
        [(2, {"reward": 2, "loss": None})],
        [(101, {"reward": 101, "loss": None})],
    ]
