"""A program without `draw`, whose field changes on every tick. Run it to record a reel."""

import sys

import tickreel


class Colony:
    def __init__(self):
        self.ants = {"ada": {"x": 0, "y": 1, "team": "red"}, "bo": {"x": 7, "y": 4, "team": "blue"}}
        self.scent = [[1] * 8 for _ in range(6)]

    def step(self, tick):
        ada = self.ants["ada"]
        ada["x"] = tick.number % 8
        self.scent[0][0], self.scent[1][ada["x"]] = 0, tick.number
        if tick.number % 10 == 0:
            tick.end_episode(score=tick.number * 2)


if __name__ == "__main__":
    with tickreel.record(Colony, sys.argv[1]) as run:
        for _ in range(60):
            run.step()
