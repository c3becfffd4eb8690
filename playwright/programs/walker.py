"""A program that the prepared site does not have."""


class Walker:
    def __init__(self):
        self.x = 0

    def step(self, tick):
        self.x += 2

    def snapshot(self):
        return {"x": self.x}

    def draw(self, scene):
        scene.actor("walker", self.x % 30, 0, color="#ff0000")
