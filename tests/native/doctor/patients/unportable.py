"""Verifies where it was recorded, and would not in the browser."""

import math
import random
import threading
from array import array
from math import atan2

WAVE = [math.cos(turn) for turn in range(8)]  # not_portable: tickreel.math.cos


class Unportable:
    global_random = True

    def __init__(self):
        self.x, self.slot = 0.5, 0

    def step(self, tick):
        self.x += WAVE[tick.number % 8]
        self.x += math.sin(self.x)  # not_portable: tickreel.math.sin
        self.x += atan2(self.x, 2)  # not_portable: tickreel.math.atan2
        self.x = self.x**2 % 7  # not_portable: x * x
        self.x = pow(self.x, 0.5)  # not_portable: tickreel.math.pow
        self.x += sum([0.1, 0.2, self.x])  # not_portable: tickreel.math.sum
        self.x += random.gauss(0, 1)  # not_portable: tick.random.gauss
        self.x += array("l").itemsize  # not_portable: use "q"
        self.slot = hash((tick.number, 1)) % 100  # not_portable: hashlib
        if tick.number == 5:
            threading.Thread(target=int).start()  # not_portable: starts a thread

    def snapshot(self):
        return {"x": self.x, "slot": self.slot}
