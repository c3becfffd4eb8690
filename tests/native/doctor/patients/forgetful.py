"""Its snapshot leaves out a timer, that one bag is the open one, and the type of its tally."""

from collections import Counter


class Ghost:
    def __init__(self, x):
        self.x, self.rest, self.sprite = x, 0, None

    def move(self):
        self.rest = (self.rest + 1) % 4  # restore: Ghost.rest is not restored
        if self.rest == 0:
            self.x += 1


class Forgetful:
    def __init__(self):
        self.ghosts = [Ghost(0), Ghost(5)]
        self.ghosts[0].sprite = "crown"  # lost, but no tick reads it
        self.bags = [[], []]
        self.open_bag = self.bags[0]  # restore: is the same object as open_bag
        self.tally = Counter()  # restore: turns from Counter into dict
        self.frames = 0

    def step(self, tick):
        self.frames += 1  # lost too, but nothing depends on it
        for ghost in self.ghosts:
            ghost.move()
        self.open_bag.append(tick.number)
        self.tally[tick.number] += 1

    def snapshot(self):
        return [[ghost.x for ghost in self.ghosts], self.bags, self.open_bag, self.tally]

    def restore(self, state):
        xs, self.bags, self.open_bag, self.tally = state
        self.ghosts = [Ghost(x) for x in xs]
