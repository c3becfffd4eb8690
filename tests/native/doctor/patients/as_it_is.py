"""A class that was not written for Tickreel: it has no snapshot, and its step takes no tick."""

import random
import time

import numpy


class AsItIs:
    def __init__(self):
        self.own, self.rng = random.Random(), numpy.random.default_rng()
        self.plan = iter(range(1000))

    def step(self):
        self.luck = random.random() + numpy.random.random() + self.own.random() + self.rng.random()
        self.turn = next(self.plan)
        self.when = time.time()  # clock: reads the clock
