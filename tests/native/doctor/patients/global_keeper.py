"""Keeps a counter in a global, which a restore within the same process does not show."""

spawned = 0


class GlobalKeeper:
    def __init__(self):
        global spawned
        self.newest = spawned = 0

    def step(self, tick):
        global spawned
        spawned += 1  # restore: global_keeper.spawned is state outside the instance
        self.newest = spawned

    def snapshot(self):
        return self.newest

    def restore(self, state):
        self.newest = state
