"""A busy map for the drawing benchmark: 1,000 moving actors on 128 by 128 tiles."""

import sys

import tickreel

SIDE, ACTORS, TICKS = 128, 1000, 600


class Crowd:
    def __init__(self, random):
        self.points = [[random.uniform(0, SIDE), random.uniform(0, SIDE)] for _ in range(ACTORS)]

    def step(self, tick):
        for point in self.points:
            point[0] = (point[0] + tick.random.uniform(-0.2, 0.4)) % SIDE
            point[1] = (point[1] + tick.random.uniform(-0.3, 0.3)) % SIDE

    def snapshot(self):
        return self.points

    def restore(self, state):
        self.points = state

    def draw(self, scene):
        scene.group("ground", 1, self.ground)
        for number, (x, y) in enumerate(self.points):
            scene.actor(number, x, y)

    def ground(self, scene):
        rows = [[(x * y + x) % 3 for x in range(SIDE)] for y in range(SIDE)]
        scene.tiles(rows, {0: "#8790a34d", 1: "#4fae6b45"})


if __name__ == "__main__":
    with tickreel.record(Crowd, sys.argv[1]) as run:
        for _ in range(TICKS):
            run.step()
