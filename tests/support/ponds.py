"""Small programs for the tests of the film and the views."""

import tickreel


class Pond:
    """`x` is the number of the tick."""

    name = "pond"

    def __init__(self):
        self.x = 0

    def step(self, tick):
        self.x += 1

    def snapshot(self):
        return {"x": self.x}

    def restore(self, state):
        self.x = state["x"]

    def draw(self, scene):
        scene.actor("duck", self.x, 0)


class Echo:
    """Its state is its last input."""

    name = "echo"
    state = ()

    def step(self, tick):
        for state in tick.inputs:
            self.state = state

    def snapshot(self):
        return self.state


class Caller:
    """Asks for and cancels jobs as its inputs say."""

    name = "caller"
    jobs = [tickreel.Job("call"), tickreel.Job("hurry", timeout=0.01)]

    def step(self, tick):
        for verb, argument in tick.inputs:
            if verb == "cancel":
                tick.cancel(argument)
            else:
                tick.request(verb, argument, actor="duck")

    def snapshot(self):
        return {}

    def restore(self, state):
        pass


def like(program=Pond, **attributes):
    """A program with the same name that does something else."""
    return type(program.__name__, (program,), attributes)


def leaping_at(number, program=Pond):
    def step(self, tick):
        self.x += 101 if tick.number == number else 1

    return like(program, step=step)


def nudging_at(number, program=Pond):
    def draw(self, scene):
        program.draw(self, scene)
        self.x += 1000 * (self.x == number)

    return like(program, draw=draw)


def raising_at(number, error, program=Pond):
    def step(self, tick):
        if tick.number == number:
            raise error
        program.step(self, tick)

    return like(program, step=step)


def record(path, ticks, program=Pond, *, start=0, checkpoint_every=100):
    """Records `ticks` ticks, after `start` that go unrecorded."""
    with tickreel.Run(program, checkpoint_every=checkpoint_every) as run:
        for _ in range(start):
            run.step()
        run.start_recording(path)
        for _ in range(ticks):
            run.step()
    return path


def record_states(path, *states):
    with tickreel.record(Echo, path) as run:
        for state in states:
            run.step([state])
    return path
