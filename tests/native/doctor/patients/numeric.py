"""Uses numpy in ways that give other results in the browser, and in ways that do not."""

import zlib

import numpy as np
from numpy import exp

WAVE = np.cos(np.arange(8))  # not_portable: tickreel.math.cos


class Numeric:
    def __init__(self):
        self.x = np.array([0.5, 0.25, 0.25])
        self.counts = np.arange(3)
        self.wide = np.zeros(3, dtype=np.int64)
        self.out = []

    def step(self, tick):
        x, generator = self.x, np.random.default_rng(tick.number)
        self.counts += 2**30  # not_portable: overflows numpy's default integer
        self.out = [
            WAVE[tick.number % 8],
            np.sin(x),  # not_portable: tickreel.math.sin
            exp(x),  # not_portable: tickreel.math.exp
            x**1.5,  # not_portable: ** on floats
            x @ x,  # not_portable: (a * b).sum()
            x.dot(x),  # not_portable: (a * b).sum()
            np.linalg.norm(x),  # not_portable: rounds differently
            np.argsort(x),  # not_portable: kind="stable"
            x.argsort(),  # not_portable: kind="stable"
            np.arange(3) * 2**30 * 4,  # not_portable: dtype=numpy.int64
            np.prod([2**20, 2**20]),  # not_portable: dtype=numpy.int64
            zlib.crc32(np.arange(3).tobytes()),  # not_portable: dtype=numpy.int64
        ]
        self.wide += 2**40
        self.out += [np.sqrt(x**2).sum(), x.mean(), generator.normal(), np.arange(3) @ np.arange(3)]
        self.out += [np.argsort(x, kind="stable"), np.argsort([3, 1, 2]), np.array([2**40]) + 1]
        self.out += [generator.integers(2**40, size=2) * 2, np.arange(3).astype("int64") << 40]
        self.out += [
            (self.wide + np.arange(3)).sum(),
            np.int64(2**40) + 1,
            self.wide % 2**31 * 48271,
        ]

    def snapshot(self):
        return [np.asarray(each).tolist() for each in (self.counts, self.wide, *self.out)]
