"""Sorts its ghosts to draw them, and so changes which one moves."""


class BusyPainter:
    def __init__(self):
        self.ghosts = [5, 3, 1]
        self.frames = 0

    def step(self, tick):
        self.ghosts[0] += 1

    def snapshot(self):
        return self.ghosts

    def draw(self, scene):
        self.frames += 1  # harmless: only draw() reads it
        self.ghosts.sort()  # draw: draw() changes BusyPainter.ghosts
        for index, x in enumerate(self.ghosts):
            scene.actor(f"ghost {index}", x, self.frames % 2)
