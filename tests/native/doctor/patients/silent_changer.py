"""Reports that it moves, and not that it scores."""


class SilentChanger:
    def __init__(self):
        self.x, self.score = 0, 0

    def step(self, tick):
        self.x += 1
        if self.x % 7 == 0:
            self.score += 10  # changes: state.score

    def snapshot(self):
        return {"x": self.x, "score": self.score}

    def changes(self):
        return {("x",): self.x}
