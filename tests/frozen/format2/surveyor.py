"""A class with calls and changes(), whose reel has full detail."""

import tickreel


@tickreel.recorded
def sounding(place):
    if place == 3:
        raise ValueError("no bottom")
    return {"fathoms": 7 * place}


class Surveyor:
    jobs = [tickreel.Job("name", request=int, result=str)]

    def __init__(self):
        self.chart, self.changed = {"harbour": sounding(0)["fathoms"]}, {}

    def step(self, tick):
        name = tick.call("name", tick.number)
        try:
            self.chart[name] = sounding(tick.number)["fathoms"]
        except ValueError as error:
            self.chart[name] = str(error)
        self.changed = {(name,): self.chart[name]}

    def snapshot(self):
        return self.chart

    def changes(self):
        return self.changed
