"""Small programs, one for each thing that can go wrong. Some do so only in the browser."""

import os
import sys
from pathlib import Path

IN_BROWSER = sys.platform == "emscripten"


def wait_in_browser(milliseconds):
    """Pyodide's own sleep keeps a core busy."""
    if IN_BROWSER:
        from js import Atomics, Int32Array, WebAssembly

        memory = WebAssembly.Memory.new(initial=1, maximum=1, shared=True)
        Atomics.wait(Int32Array.new(memory.buffer), 0, 0, milliseconds)


class Counter:
    def __init__(self):
        self.count = 0

    def step(self, tick):
        self.count += sum(tick.inputs)

    def snapshot(self):
        return {"count": self.count}


class Dot(Counter):
    def restore(self, state):
        self.count = state["count"]

    def draw(self, scene):
        scene.actor("dot", self.count % 20, 0, name="Dot", color="#ff0000")


class Slow(Dot):
    def step(self, tick):
        super().step(tick)
        if tick.number % 25 == 0:
            wait_in_browser(100)


class SlowToDraw(Dot):
    def step(self, tick):
        super().step(tick)
        if tick.number == 2900:
            tick.mark("event", "Nearly there")

    def draw(self, scene):
        super().draw(scene)
        scene.plot("Count", self.count)
        if self.count % 50 == 0:
            wait_in_browser(50)
        if self.count == 2000:
            self.count += 1


class Hangs(Dot):
    def step(self, tick):
        super().step(tick)
        while IN_BROWSER and tick.number == 50:
            wait_in_browser(100)


class Dies(Dot):
    def step(self, tick):
        super().step(tick)
        if IN_BROWSER and tick.number == 50:
            os._exit(3)


class Crashes(Dot):
    def step(self, tick):
        super().step(tick)
        if tick.number == 40:
            raise KeyError("the secret door")


class Drifts(Dot):
    def __init__(self):
        super().__init__()
        self.word = "<i>same</i>"

    def step(self, tick):
        super().step(tick)
        if tick.number == 137:
            self.word = "<script>window.hacked=1</script>" if IN_BROWSER else "<b>native</b>"

    def snapshot(self):
        return {"count": self.count, "word": self.word}

    def restore(self, state):
        self.count, self.word = state["count"], state["word"]


class BadDraw(Dot):
    def draw(self, scene):
        scene.actor("dot", 1 / (self.count - 5), 0)


class Chatty(Dot):
    def step(self, tick):
        super().step(tick)
        for seat in range(50):
            tick.mark("say", f"line {(tick.number - 1) * 50 + seat}", actor="dot")


class Reads(Counter):
    def __init__(self):
        super().__init__()
        self.count = len(Path(__file__).with_name("prepare.py").read_text()) // 10**6


class Calls(Counter):
    def __init__(self, url):
        super().__init__()
        if IN_BROWSER:
            from js import EventSource, XMLHttpRequest

            EventSource.new(url)  # only the page's security policy stops this one
            request = XMLHttpRequest.new()
            request.open("GET", url, False)
            request.send()
