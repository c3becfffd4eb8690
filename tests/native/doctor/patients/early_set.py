"""Turns a set into a list once, as it is imported."""

TURNS = list({"ada", "ben", "cy", "dee", "eve"})  # set_order: sorted(the_set)


class EarlySet:
    def __init__(self):
        self.turn = ""

    def step(self, tick):
        self.turn = TURNS[tick.number % len(TURNS)]

    def snapshot(self):
        return self.turn
