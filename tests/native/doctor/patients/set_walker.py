"""Goes through four sets, and depends on the order of two."""


class SetWalker:
    def __init__(self):
        self.names = {"ada", "ben", "cy", "dee"}
        self.cells = {(0, 1), (2, 3), (4, 5)}
        self.queue, self.letters, self.first, self.last = [], 0, None, None

    def step(self, tick):
        self.queue = []
        for name in self.names:  # set_order: sorted(the_set)
            self.queue.append(name)
        for name in self.names:
            self.letters += len(name)
        self.last = max(self.cells)
        self.first = set(self.cells).pop()  # set_order: sorted(the_set)

    def snapshot(self):
        return [self.queue, self.letters, self.first, self.last]
