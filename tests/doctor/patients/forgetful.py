"""Its snapshot leaves out a timer, and that the leader is one of the ghosts."""


class Ghost:
    def __init__(self, x):
        self.x, self.rest = x, 0

    def move(self):
        self.rest = (self.rest + 1) % 4  # restore: Ghost.rest is not restored
        if self.rest == 0:
            self.x += 1


class Forgetful:
    def __init__(self):
        self.ghosts = [Ghost(0), Ghost(5)]
        self.bags = [[], []]
        self.open_bag = self.bags[0]  # restore: is the same object as open_bag
        self.frames = 0

    def step(self, tick):
        self.frames += 1  # lost too, but nothing depends on it
        for ghost in self.ghosts:
            ghost.move()
        self.open_bag.append(tick.number)

    def snapshot(self):
        return {"xs": [ghost.x for ghost in self.ghosts], "bags": self.bags, "open": self.open_bag}

    def restore(self, state):
        self.ghosts = [Ghost(x) for x in state["xs"]]
        self.bags, self.open_bag = state["bags"], state["open"]
