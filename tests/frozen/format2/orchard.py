"""A class without a snapshot, whose attributes have each kind of value."""

import datetime
import enum
import random
from collections import deque, namedtuple
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath
from uuid import UUID

import numpy

Spot = namedtuple("Spot", "x y")


class Season(enum.Enum):
    SPRING, AUTUMN = 1, 2


@dataclass(frozen=True)
class Variety:
    name: str


class Tree:
    def __init__(self, orchard, spot):
        self.orchard, self.spot, self.apples = orchard, spot, 0


class Bee:
    __slots__ = ("tree",)

    def __init__(self, tree):
        self.tree = tree


class Orchard:
    def __init__(self, seed):
        self.trees = [Tree(self, Spot(x, 2 * x)) for x in range(9)]
        self.bees = {Bee(self.trees[0]), Bee(self.trees[0]), Bee(self.trees[1])}
        self.rows, self.season, self.variety = self.trees, Season.SPRING, Variety("russet")
        self.rain, self.counts = numpy.zeros((2, 3), "float32"), numpy.arange(4, dtype="int32")
        self.chance, self.wind = random.Random(seed), numpy.random.Generator(numpy.random.PCG64(7))
        self.day, self.night = datetime.date(2001, 2, 27), datetime.timedelta(hours=9)
        self.price, self.share, self.turn = Decimal("0.10"), Fraction(1, 3), 1j
        self.deed, self.shed, self.lanes = UUID(int=5), PurePosixPath("sheds/east"), range(1, 9, 2)
        self.picked, self.last, self.seeds = {-300, -1, 5, 70_000}, deque(maxlen=2), 2**70
        self.odd = [float("nan"), -0.0, b"\xff", frozenset("ab"), numpy.float32(0.5)]
        self.pickers = (each for each in self.trees)  # cannot be read, and is disclosed

    def step(self):
        self.trees[self.chance.getrandbits(3)].apples += 1 + random.getrandbits(1)
        self.rain += numpy.float32(0.25)
        self.counts[int(self.wind.bit_generator.random_raw()) % 4] += 1000
        self.day += datetime.timedelta(days=1)
        self.price += Decimal("0.05")
        self.share /= 2
        self.turn *= 1j
        self.season = Season(1 + self.day.day % 2)
        self.last.append(self.day.day)
