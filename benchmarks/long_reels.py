"""What hours of play cost: a large state, verifying the standard reel, and ten times its length.

`python benchmarks/long_reels.py [large] [verifying] [growth]` runs some of them. `growth` is left
out unless it is named. It compares an hour, or MINUTES, with a tenth of that, and its reels stay in
build/benchmarks.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

import standard

import tickreel
from tickreel.programs.classes import describe
from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import Walk
from tickreel.replay.verification import Observer, observe
from tickreel.room import Room
from tickreel.sim.engine import Engine

HOUR = 60 * standard.TICKS_A_MINUTE
TURN = 150  # ticks


def verdict(figure, target):
    return f"{figure:.2f}, at most {target}: {'met' if figure <= target else 'MISSED'}"


class Terrain:
    """A megabyte that does not compress, of which each tick changes one cell."""

    def __init__(self):
        chance = Random(1)
        self.cells = [chance.randbytes(98) for _ in range(10_000)]
        self.last = 0

    def step(self, tick):
        self.last = tick.random.randrange(len(self.cells))
        self.cells[self.last] = tick.random.randbytes(98)

    def snapshot(self):
        return self.cells

    def changes(self):
        return {(self.last,): self.cells[self.last]}

    def restore(self, state):
        self.cells = state


def large():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "terrain.reel")
        with tickreel.record(Terrain, path) as run:
            for number in range(HOUR):
                run.step()
                if number % 29 == 0:
                    run._recorder.writer.flush()  # as its timer would in real time
        assert tickreel.verify(path, programs=[Terrain]).verdict == "verified"
        size = path.stat().st_size / 1e6
    print(f"An hour of a 1 MB state, in MB ({HOUR:,} with every state): {verdict(size, 20)}")


class Baseline(Observer):
    """Steps a second room without hashing, in turns with the verification, under one load."""

    def __init__(self, reel):
        self.seconds = 0
        header = reel.header
        self._engine = Engine(
            describe(Room), config=header.config, seed=reel.seed, rate=header.rate
        )
        self._ticks = Walk(reel, 0)
        self.all_seconds = 0

    def stepped(self, engine, report):
        if engine.number == 0 or engine.number % TURN:
            return
        began, bare = time.process_time(), self._engine
        ticks = [next(self._ticks) for _ in range(TURN)]
        start = time.process_time()
        for tick in ticks:
            bare.step(tick.inputs, [bare.result_for(each) for each in tick.answers], tick.dt)
        self.seconds += time.process_time() - start
        self.all_seconds += time.process_time() - began


def verifying():
    path = standard.reel(60)
    with ReelFile(path) as reel:
        baseline, start = Baseline(reel), time.process_time()
        report = observe(path, [Room], baseline)
        seconds = time.process_time() - start - baseline.all_seconds
    assert (report.verdict, report.ticks) == ("verified", HOUR)
    print(f"The standard reel has {path.stat().st_size / 1e6:.1f} MB and {len(report.jobs)} jobs")
    print(f"Stepping takes {baseline.seconds:.1f} s, and verifying {seconds:.1f} s")
    print(f"Verifying against stepping: {verdict(seconds / baseline.seconds, 1.25)}")


def cost_of(*arguments):
    """Processor seconds and peak megabytes of a Python of its own."""
    child = subprocess.Popen([sys.executable, *map(str, arguments)])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def growth():
    check = "import sys, tickreel; assert tickreel.verify(sys.argv[1]).verdict == 'verified'"
    works = {
        "Recording": lambda minutes: cost_of(standard.__file__, minutes),
        "Verifying": lambda minutes: cost_of("-c", check, standard.path_of(minutes)),
    }
    long = int(os.environ.get("MINUTES", "60"))
    for name, work in works.items():
        (one, one_memory), (ten, ten_memory) = work(long // 10), work(long)
        print(f"{name}: {one:.1f} s and {one_memory:.0f} MB for {long // 10} minutes", end="; ")
        print(f"{ten:.1f} s and {ten_memory:.0f} MB for {long}")
        print(f"  Time {verdict(ten / one, 11)}. Memory {verdict(ten_memory / one_memory, 1.5)}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (large, verifying, growth)}
    for name in sys.argv[1:] or ["large", "verifying"]:
        parts[name]()
