"""Never loops over its set: a library does."""

import graphlib


class HiddenSet:
    def __init__(self):
        self.plan = []

    def step(self, tick):
        recipe = graphlib.TopologicalSorter({"cake": {"eggs", "flour", "milk", "salt", "sugar"}})
        self.plan = list(recipe.static_order())  # set_order: state.plan[

    def snapshot(self):
        return {"plan": self.plan}
