"""The programs of the frozen reels with objects, arrays and a key. They never change."""

from dataclasses import dataclass

import numpy

import tickreel


@dataclass
class Beast:
    fed: int = 0

    def __post_init__(self):
        self.mood = "calm"


@dataclass(eq=False)
class Bowl:
    size: int = 1


class Menagerie:
    jobs = [tickreel.Job("feed", request=Beast, result=int)]

    def __init__(self):
        self.beast, self.pens, self.bowls = Beast(), numpy.zeros(2, "float32"), {Bowl(), Bowl()}

    def step(self, tick):
        self.pens += numpy.array(tick.inputs[0], "float32")
        self.beast.fed += sum(result.value for result in tick.results)
        tick.request("feed", self.beast)

    def snapshot(self):
        return {"beast": self.beast, "pens": self.pens, "bowls": self.bowls}

    def restore(self, state):
        self.beast, self.pens = Beast(**state["beast"]), numpy.array(state["pens"], "float32")


KEEPER_KEY = "not-a-real-key-0000"


class Keeper:
    """Has its key in the config, the state, a request, a job's error and a crash."""

    jobs = [tickreel.Job("ask")]

    def __init__(self, key):
        self.heard = [key]

    def step(self, tick):
        self.heard += [result.error for result in tick.results]
        if tick.inputs:
            raise KeyError(*tick.inputs)
        tick.request("ask", self.heard[0])

    def snapshot(self):
        return self.heard
