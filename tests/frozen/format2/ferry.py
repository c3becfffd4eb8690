"""A class with a snapshot, jobs and a crash."""

import tickreel


class Ferry:
    jobs = [tickreel.Job("fare", request=int, result=int), tickreel.Job("wave", concurrency=1)]

    def __init__(self, seats):
        self.seats, self.aboard, self.takings, self.refused = seats, [], 0, 0

    def step(self, tick):
        for result in tick.results:
            self.takings += result.value or 0
            self.refused += result.outcome == "failed"
        for name in tick.inputs:
            self.aboard.append(name)
            tick.request("fare", tick.random.randrange(1, 9), actor=name)
            tick.mark("boarding", f"{name} boards", actor=name)
        if tick.number == 12:  # so many that checkpoints hash them as a tree
            tick.cancel([tick.request("wave", each) for each in range(70)][-1])
        if len(self.aboard) > self.seats:
            raise OverflowError("too many aboard")

    def snapshot(self):
        return {"aboard": self.aboard, "takings": self.takings, "refused": self.refused}

    def restore(self, state):
        vars(self).update(state)
