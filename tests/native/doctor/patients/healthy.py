"""Does many things that resemble faults, and none that is one."""

import functools
import logging
import math
import random
import time
from dataclasses import dataclass
from pathlib import Path

import tickreel

IMPORTED_AT = time.time()
GLOW = [math.sin(turn) for turn in range(8)]
log = logging.getLogger("healthy")


@functools.cache
def price(level):
    return 2**level


@dataclass
class Walker:
    x: float = 0.0


class Healthy:
    global_random = True

    def __init__(self):
        self.size = len(Path(__file__).read_bytes())
        self.walker = Walker()
        self.names = {"ada", "ben", "cy"}
        self.score = 0
        self.labels = {}
        self.frames = 0

    def step(self, tick):
        log.warning("tick %d", tick.number)
        print("tick", tick.number)
        self.labels.setdefault(id(self.walker), "walker")
        self.walker.x += tickreel.math.sin(tick.number) + math.sqrt(2) + tick.random.gauss(0, 1)
        self.score += random.randint(1, 6) + random.Random(tick.number).randrange(3)
        self.score += sum(len(name) for name in self.names) + price(tick.number % 3)
        self.score += len(tick.random.choice(sorted(self.names)))
        self.score += time.gmtime(0).tm_year
        for lane in {3, 1, 2}:
            self.score = (self.score * lane + 1) % self.size

    def snapshot(self):
        return {"walker": self.walker, "names": self.names, "score": self.score}

    def changes(self):
        return {("walker", "x"): self.walker.x, ("score",): self.score}

    def restore(self, state):
        self.walker = Walker(**state["walker"])
        self.names, self.score = state["names"], state["score"]

    def draw(self, scene):
        self.frames += 1
        scene.actor("walker", self.walker.x, GLOW[self.frames % 8] + math.cos(time.time()))
