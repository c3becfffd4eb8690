"""Its snapshot never changes, so any rules would verify."""


class Blank:
    def __init__(self):
        self.size = 8

    def step(self, tick):
        self.x = tick.number  # state: Blank.x changes

    def snapshot(self):
        return {"size": self.size}

    def restore(self, state):
        self.size = state["size"]
