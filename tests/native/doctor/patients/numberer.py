"""Numbers its ghosts with a counter on their class, which the next run inherits."""


class Ghost:
    made = 0  # shared_state: Ghost.made outlives a run

    def __init__(self):
        Ghost.made += 1
        self.id = Ghost.made


class Numberer:
    def __init__(self):
        self.ghosts = []

    def step(self, tick):
        self.ghosts.append(Ghost())

    def snapshot(self):
        return [ghost.id for ghost in self.ghosts]
