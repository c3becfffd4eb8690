"""Verifies where it was recorded, and would not in the browser, which is 32-bit."""

import sys

SEEDS = sys.maxsize  # not_portable: sys.maxsize is 2**31 - 1
FAR = sys.maxsize


class Narrow:
    def __init__(self):
        self.x = 0

    def step(self, tick):
        self.x += tick.random.randrange(SEEDS)
        self.x += tick.random.randint(0, sys.maxsize)  # not_portable: sys.maxsize is 2**31 - 1
        self.x += min(sys.maxsize, FAR, tick.number)
        self.x += len(range(2**31))  # not_portable: len() of a range
        self.x += tick.random.choice(range(10**10))  # not_portable: choice() of a range
        self.x += tick.random.sample(range(10**10), 2)[0]  # not_portable: sample() of a range
        self.x += len(range(2**31 - 1)) + tick.random.randrange(10**12) + (5 in range(10**12))

    def snapshot(self):
        return self.x
