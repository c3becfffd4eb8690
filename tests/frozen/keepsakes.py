"""The programs of the frozen reels. Like those, they never change."""

import tickreel
from tickreel import math


class Attic:
    """Has every kind of value, a job of each outcome, and a crash."""

    jobs = [tickreel.Job("lookup", request=int, result=str)]

    def __init__(self, random, start=0):
        self.state = {"total": start + random.randrange(100), "heard": [], "things": None}

    def step(self, tick):
        if "collapse" in tick.inputs:
            raise ArithmeticError("the roof gives way")
        self.state["total"] += math.sin(tick.random.gauss(0, 1)) * tick.dt
        self.state["things"] = tick.inputs or self.state["things"]
        self.state["heard"] += [(result.outcome, result.value) for result in tick.results]
        if tick.number % 5 == 0:
            request = tick.request("lookup", tick.number)
            tick.cancel(request if tick.number == 15 else None)

    def snapshot(self):
        return self.state

    def restore(self, state):
        self.state = state


THINGS = [None, True, -(2**70), -0.0, float("inf"), "é😀", b"\0", (1, [2]), {(1, 2): {3, "a"}}]
