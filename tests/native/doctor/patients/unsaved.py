"""Has no restore(), and a snapshot that leaves out a score, a timer and a trail."""

import os


class Ghost:
    def __init__(self, x):
        self.x, self.rest, self.colour, self.frame = x, 0, x, 0

    def move(self):
        self.rest = (self.rest + 1) % 4  # state: Ghost.rest changes and snapshot() leaves it out
        self.x += self.rest == 0
        self.frame += 1


class Unsaved:
    unchecked = ("cache", "ghosts.*.frame")

    def __init__(self, random):
        self.random = random
        self.ghosts = [Ghost(x) for x in range(4)]
        self.first = self.ghosts[-1]
        self.bags = [[], []]
        self.bag = self.bags[0]
        self.trail = []  # state: Unsaved.trail
        self.cache, self.score, self.won, self.alive = {}, 0, False, True
        self.speed = int(os.environ.get("SPEED", "1"))  # environment: pass it in as config
        os.environ.setdefault("UNSAVED_QUIET", "1")

    def step(self, tick):
        self.moves = tick.number % 3  # set anew by each tick before it is read
        self.score += self.speed  # state: Unsaved.score
        self.trail.append(self.random.random())
        self.bag.append(self.moves)
        self.cache[tick.number] = self.moves
        self.alive = tick.number < 25
        for ghost in self.ghosts:
            ghost.move()
        if tick.number == 20:
            del self.ghosts[0]
            self.won = True  # state: Unsaved.won

    def snapshot(self):
        return [[ghost.x for ghost in self.ghosts], self.bags, "on" if self.alive else "off"]
