"""One who follows a place's frames sees what one who arrives now would see."""

import json
import random

import msgspec
import pytest

import tickreel
from tickreel.film import feed
from tickreel.film.feed import Feed
from tickreel.room.bots import bots_in, next_inputs
from tickreel.samples import driver_of


class Viewer:
    """It reads frames as JSON, as the page does."""

    def __init__(self, frame):
        self.apply(frame)

    def apply(self, frame):
        frame = json.loads(msgspec.json.encode(frame))
        if frame.get("whole"):
            self.place, self.looks, self.figures = None, [], {}
        self.place = frame.get("place", self.place)
        self.looks += frame.get("looks", [])
        for role, id in frame.get("gone", []):
            del self.figures[role, id]
        for role, id, look, *pose in frame.get("poses", []):
            self.figures[role, id] = self.looks[look], pose

    @property
    def picture(self):
        return self.place, self.figures

    def assets(self):
        sprites = [look["sprite"] for look, _ in self.figures.values() if look["sprite"]]
        return [sprite["image"] for sprite in sprites] + (self.place or {}).get("layers", [])


def assert_frames_add_up(sim, places, steps, compare_every):
    followed = Feed()
    viewers = {place: Viewer(followed.whole(place)) for place in places}
    wholes = 0
    for tick, _ in enumerate(steps):
        for place, frame in followed.film_tick(sim, tick).items():
            viewers[place].apply(frame)
            wholes += frame.whole
        if tick % compare_every == 0:
            fresh = Feed()
            fresh.film_tick(sim, tick)
            for place, viewer in viewers.items():
                assert viewer.picture == Viewer(followed.whole(place)).picture, tick
                assert viewer.picture == Viewer(fresh.whole(place)).picture, tick
                assert all(map(followed.asset, viewer.assets()))
    return wholes


@pytest.mark.parametrize(("sample", "seed"), [("garden", 1), ("sentinel", 2)])
def test_frames_of_a_room_add_up(sample, seed):
    setup = driver_of(sample).setup()
    with tickreel.Run(setup.program, config=setup.config, executors=setup.executors) as run:
        plays = bots_in(run.sim, 6, seed)
        steps = (run.step(next_inputs(plays)) for _ in range(600))
        assert_frames_add_up(run.sim, setup.config["world"]["places"], steps, 40)


class Shuffle:
    """Groups that come, go and change, with figures that pass between them or are in several."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.groups = {}

    def step(self):
        pick = self.random.choice
        number = pick(range(4))
        figures = [
            (pick("abcdefgh"), pick(["up", "down"]), pick([0, 1]), f"{pick(range(30))}")
            for _ in range(pick(range(3)))
        ]
        self.groups[number] = figures, pick(range(30))
        if pick(range(5)) == 0:
            del self.groups[number]

    def draw(self, scene):
        for place in ("down", "up"):
            scene.place(place)
        for number, (figures, width) in sorted(self.groups.items()):

            def paint(scene, figures=figures, width=width):
                scene.rect(0, 0, width, 1)
                for id, place, x, label in figures:
                    scene.actor(id, x, 0, place=place, label=label)

            scene.group(number, (figures, width), paint)


@pytest.mark.parametrize("limit", [None, "_MOST_LOOKS", "_SPARE_ASSET_BYTES"])
@pytest.mark.parametrize("seed", range(4))
def test_frames_of_random_scenes_add_up(seed, limit, monkeypatch):
    if limit is not None:
        monkeypatch.setattr(feed, limit, 20 if limit == "_MOST_LOOKS" else 1000)
    sim = Shuffle(seed)
    wholes = assert_frames_add_up(sim, ["up", "down"], (sim.step() for _ in range(200)), 1)
    assert (wholes > 0) == (limit is not None)


def test_a_still_place_has_no_frame():
    sim, still = Shuffle(0), Feed()
    sim.step()
    assert set(still.film_tick(sim, 0)) == {"up", "down"}
    assert still.film_tick(sim, 1) == {}
