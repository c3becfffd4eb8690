"""Goes wrong on tick 9 in the way that TROUBLE names, which no check watches."""

import itertools
import os
import posix
from pathlib import Path


def trouble_asked_for():
    return posix.environ.get(b"TROUBLE", b"").decode()


class Troubled:
    def __init__(self):
        self.x = 0

    def step(self, tick):
        trouble = trouble_asked_for() if tick.number == 9 else None
        self.x += 2 if trouble == "drift" else 1
        if trouble == "raise":
            raise KeyError("secret")
        if trouble == "exit":
            os._exit(3)
        if trouble == "spin":
            Path("draft.pid").write_text(str(os.getpid()))
            Path("draft.pid").rename("stuck.pid")
            sum(itertools.repeat(0))

    def snapshot(self):
        return self.x

    def draw(self, scene):
        scene.actor("x", self.x, self.y if trouble_asked_for() == "draw" else 0)
