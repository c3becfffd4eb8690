"""Small environments, each with a habit that a recording has to survive, and a loop for them."""

import collections
import random
import time

import gymnasium
import numpy
from gymnasium import spaces


class Drift(gymnasium.Env):
    """Moves by its action and by `noise`, for five steps."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 10}
    steps_taken = 0

    def __init__(self, render_mode=None):
        self.render_mode = render_mode
        self.action_space = spaces.Box(-1, 1, (2,), numpy.float32)
        self.observation_space = spaces.Box(-numpy.inf, numpy.inf, (2,), numpy.float32)
        self.at = numpy.zeros(2, numpy.float32)

    def noise(self):
        return self.np_random.normal()

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at[:], self.age = self.noise() + (options or {}).get("shift", 0), 0
        return self.at, {}

    def step(self, action):
        Drift.steps_taken += 1
        self.age += 1
        if len(action) != 2:
            self.noise()
            raise ValueError("an action has two numbers")
        action *= 0.1
        self.at += action + self.noise()
        return self.at, self.at[0], self.age >= 5, False, {"time": time.time_ns()}

    def render(self):
        self.at += self.np_random.normal()
        return numpy.full((4, 8, 3), self.age, numpy.uint8)


class GlobalRandom(Drift):
    def noise(self):
        return random.gauss(0, 1)


class GlobalNumpy(Drift):
    def noise(self):
        return numpy.random.randn()


class OwnGenerators(Drift):
    def __init__(self):
        super().__init__()
        self.dice = {"old": numpy.random.RandomState(), "plain": [random.Random()]}

    def noise(self):
        return self.dice["old"].randn() + self.dice["plain"][0].random()


class _Walker:
    def __init__(self, shared):
        self.own, self.shared = numpy.random.default_rng(), shared


class Crowd(Drift):
    """Its generators are in long or uncommon collections, beside a table of numbers."""

    def __init__(self):
        super().__init__()
        self.heights = [[0.0] * 300] * 300
        self.dice = [numpy.random.default_rng() for _ in range(201)]
        self.by_name = dict.fromkeys(range(300)) | {"last": random.Random()}
        self.shared = random.Random()
        self.walkers = [_Walker(self.shared) for _ in range(201)]
        self.queue = collections.deque([random.Random()])
        self.teams = collections.defaultdict(list, red=[random.Random()])
        self.grid = numpy.array([[None, random.Random()]])

    def noise(self):
        walker = self.walkers[-1]
        drawn = self.dice[-1], self.by_name["last"], walker.own, walker.shared
        drawn += self.queue[0], self.teams["red"][0], self.grid[0, 1]
        return sum(each.random() for each in drawn)


class SamplesItsSpace(Drift):
    def noise(self):
        return self.action_space.sample()[0] + self.np_random.random()


class Reseeds(Drift):
    def reset(self, *, seed=None, options=None):
        self.rng, self.plain = numpy.random.default_rng(seed), random.Random(seed)
        random.seed(seed)
        numpy.random.seed(seed)
        return super().reset(seed=seed, options=options)

    def noise(self):
        return self.rng.random() + self.plain.random() + random.random() + numpy.random.rand()


class Remembers(Drift):
    resets = 0

    def reset(self, *, seed=None, options=None):
        self.resets += 1
        return super().reset(seed=seed, options={"shift": self.resets})


def play(env, episodes=3, seed=None, between=lambda env: None):
    """All that the environment returned, as text that shows every bit and type."""
    log = []
    for episode in range(episodes):
        result = env.reset(seed=None if episode else seed)
        log.append(repr(result[0]))
        while len(result) == 2 or not (result[2] or result[3]):
            between(env)
            result = env.step(env.action_space.sample())
            log.append(repr(result[:4]))
    return log
