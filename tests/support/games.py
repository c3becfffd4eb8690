"""Small programs for the library's tests, and ways to record and vary them."""

import tickreel
from tickreel.live.scheduler import Threads


class Walker:
    """Uses its config, inputs and random numbers, and can be restored."""

    name = "walker"

    def __init__(self, size=1000):
        self.size, self.x, self.luck = size, 0, 0

    def step(self, tick):
        self.x = (self.x + sum(tick.inputs)) % self.size
        self.luck = tick.random.randrange(100)
        return self.x

    def snapshot(self):
        return {"x": self.x, "luck": self.luck}

    def restore(self, state):
        self.x, self.luck = state["x"], state["luck"]


class Asker:
    """Does what its inputs say, and keeps every result."""

    name = "asker"
    jobs = [tickreel.Job("double", request=int, result=int)]
    unchecked = ("last_results",)

    def __init__(self):
        self.results = []

    def step(self, tick):
        for result in tick.results:
            self.results.append((tick.number, result.id, result.outcome, result.value))
        self.last_results = tick.results
        for verb, argument in tick.inputs:
            if verb == "ask":
                tick.request("double", argument)
            elif verb == "cancel":
                tick.cancel(argument)
            else:
                raise ValueError(argument)

    def snapshot(self):
        return {"results": self.results}

    def restore(self, state):
        self.results = state["results"]


class Grid:
    """Offers changes()."""

    name = "grid"

    def __init__(self):
        self.cells, self.changed = {}, {}

    def step(self, tick):
        self.changed = {}
        for cell in tick.inputs:
            if self.cells.pop(cell, None) is None:
                self.cells[cell] = tick.number
            self.changed["cells", cell] = self.cells.get(cell, tickreel.REMOVED)

    def changes(self):
        return self.changed

    def snapshot(self):
        return {"cells": self.cells}

    def restore(self, state):
        self.cells = state["cells"]


def variant(program, **attributes):
    """A program with the same name that does something else."""
    return type(program.__name__, (program,), attributes)


def with_extra(program, extra):
    """A variant that calls `extra(self, tick)` after each step."""

    def step(self, tick):
        program.step(self, tick)
        extra(self, tick)

    return variant(program, step=step)


def failing_at(number, error, program=Walker):
    def fail(self, tick):
        if tick.number == number:
            raise error

    return with_extra(program, fail)


class Probe:
    """Its state is whatever `look` makes of the tick."""

    seen = ()

    def step(self, tick):
        self.seen = type(self).look(tick)
        return self.seen

    def snapshot(self):
        return self.seen


def probe(look, **attributes):
    return variant(Probe, look=look, **attributes)


class ByHand(Threads):
    """A scheduler whose plain executors and timers run only when the test says so."""

    def __init__(self):
        super().__init__()
        self.spawned, self.timers = [], []

    def spawn(self, work):
        self.spawned.append(work)

    def later(self, seconds, work):
        self.timers.append(_Timer(seconds, work))
        return self.timers[-1]

    def answer(self):
        while self.spawned:
            self.spawned.pop(0)()

    def ring(self):
        timers, self.timers = self.timers, []
        for timer in timers:
            if not timer.cancelled:
                timer.work()


class _Timer:
    def __init__(self, seconds, work):
        self.seconds, self.work, self.cancelled = seconds, work, False

    def cancel(self):
        self.cancelled = True


def double(number):
    return 2 * number


def record_walk(path, program=Walker, ticks=25, **options):
    """Records one step to the right a tick, and returns the states from tick 0."""
    options = {"checkpoint_every": 10, "seed": 7, **options}
    with tickreel.record(program, path, **options) as run:
        states = [run.sim.snapshot()]
        for _ in range(ticks):
            run.step([1])
            states.append(run.sim.snapshot())
    return states


def record_asks(path, script, program=Asker, ticks=12, executor=double, **options):
    """`script` maps ticks to inputs. Each request is answered on the next tick."""
    clock = ByHand()
    options = {"checkpoint_every": 10, "executors": {"double": executor}, **options}
    with tickreel.record(program, path, scheduler=clock, **options) as run:
        for number in range(1, ticks + 1):
            run.step(script.get(number, []))
            clock.answer()
    return run


def verify(path, *programs, **options):
    return tickreel.verify(path, programs=programs or [Walker, Asker, Grid], **options)


def outcome(report):
    """The verdict, and for a divergence its reason and tick."""
    if report.verdict != "diverged":
        return report.verdict
    return report.reason, report.divergence.tick


def nudged_at(*numbers, program=Walker):
    """A variant that goes 100 too far on these ticks."""

    def nudge(self, tick):
        if tick.number in numbers:
            self.x += 100

    return with_extra(program, nudge)


def fields_of(holder):
    """The fields of a divergence or a stretch."""
    return [(field.path, field.tick, field.recorded, field.replayed) for field in holder.fields]


def cut_short(path, size=1):
    """Spoils the seal, as a copy that stopped early does."""
    path.write_bytes(path.read_bytes()[:-size])
