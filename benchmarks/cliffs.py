"""Work that could cost far more than its like, at two sizes, each beside a baseline.

Run `python benchmarks/cliffs.py`, or name some of `states`, `jobs`, `more_jobs` and `doctor`. It
exits with 1 if a target is missed. The times are processor time, with that of child processes. The
doctor's part needs Linux.
"""

import asyncio
import contextlib
import ctypes
import logging
import math
import os
import random
import struct
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import pymunk

import tickreel
from tickreel.sim.values import encode
from tickreel.sim.values.plain import encode_plain

# An ordinary float, in whose bytes another NaN seems to begin.
[LOOKALIKE] = struct.unpack(">d", bytes.fromhex("3fe0cb7ff9123456"))
PR_SET_CHILD_SUBREAPER = 36
EXAMINE = """
import sys, cliffs, tickreel
diagnosis = tickreel.doctor(sys.argv[1], programs=[cliffs.Balls])
assert not diagnosis.findings and not diagnosis.unchecked, diagnosis
"""


@dataclass(frozen=True)
class Settings:
    gravity: float = 9.8


class Asking:
    """Asks for a job on each tick, and cancels the last one unless it `keeps` them."""

    jobs = (tickreel.Job("think", concurrency=1),)

    def __init__(self, keeps):
        self.keeps, self.last = keeps, None

    def step(self, tick):
        if not self.keeps and tick.number > 2:  # the first holds the slot, so no other starts
            tick.cancel(self.last)
        self.last = tick.request("think", tick.number)

    def snapshot(self):
        return [self.last]


class Balls:
    """Balls that fall into a bowl."""

    def __init__(self, count):
        self.space = space = pymunk.Space()
        space.gravity = 0, -900
        for ends in [((-900, 900), (0, 0)), ((0, 0), (900, 900))]:
            space.add(pymunk.Segment(space.static_body, *ends, 5))
        self.balls = [pymunk.Body(1, 10) for _ in range(count)]
        for index, ball in enumerate(self.balls):
            ball.position = index % 20 * 21 - 200, 300 + index // 20 * 21
            space.add(ball, pymunk.Circle(ball, 10))

    def step(self, tick):
        self.balls[tick.random.randrange(len(self.balls))].apply_impulse_at_local_point((0, 90))
        self.space.step(tick.dt)

    def snapshot(self):
        return [[*ball.position, *ball.velocity, ball.angle] for ball in self.balls]


def seconds(work, *arguments, repeats=3):
    def now():
        return time.process_time() + os.times().children_user + os.times().children_system

    times = []
    for _ in range(repeats):
        start = now()
        work(*arguments)
        times.append(now() - start)
    return min(times)


def states(_):
    for size in (200_000, 2_000_000):
        floats = [index / 4 for index in range(size)]
        ints, scattered = range(size), random.Random(1).sample(range(size * 10), size)
        cases = [
            ("floats, one like a NaN", [floats, LOOKALIKE], floats, 3),
            ("floats, one NaN", [floats, -math.nan], floats, 3),
            ("floats, one frozen dataclass", [floats, Settings()], floats, 3),
            ("consecutive ints in a set", set(ints), list(ints), 8),
            ("scattered ints in a set", set(scattered), scattered, None),
        ]
        for number, encoder in enumerate([encode_plain, encode], 1):
            for name, state, like, target in cases:
                times = seconds(encoder, state), seconds(encoder, like)
                yield f"Format {number}: {size:,} {name}", *times, target
        members = set(scattered)
        times = seconds(encode, members), seconds(sorted, members)
        yield f"The same set of {size:,}, against sorting it", *times, 3


def recorded(program, folder, ticks, executors=None, **config):
    path = folder / "cliff.reel"
    with tickreel.record(program, path, config=config, executors=executors, replace=True) as run:
        for _ in range(ticks):
            run.step()
    return path


def verify(path, program):
    if (report := tickreel.verify(path, programs=[program])).verdict != "verified":
        sys.exit(f"The benchmark's reel is {report.verdict}: {report.message}")


async def never_answer(_):
    await asyncio.Event().wait()


def jobs(folder, sizes=(4000, 40_000)):
    for size in sizes:
        times = []
        for keeps in (True, False):
            path = recorded(Asking, folder, size, {"think": never_answer}, keeps=keeps)
            times.append(seconds(verify, path, Asking, repeats=1 if size > 40_000 else 2))
        yield f"Verifying {size:,} pending jobs", *times, 2


def more_jobs(folder):
    return jobs(folder, [400_000])


def examine(path):
    """It adopts the doctor's fork servers and waits for them, or their time would not count."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # An installed package has its bytecode, so no process compiles Tickreel anew.
    variables = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-c", EXAMINE, path]
    subprocess.run(command, cwd=Path(__file__).parent, env=variables, check=True)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def doctor(folder):
    examine(recorded(Balls, folder, 1, count=1))  # writes the bytecode
    for ticks in (600, 6000):
        path = recorded(Balls, folder, ticks, count=50)
        times = seconds(examine, path, repeats=1), seconds(verify, path, Balls, repeats=2)
        yield f"The doctor on {ticks:,} ticks of pymunk", *times, 27


def main():
    logging.disable(logging.WARNING)  # of the jobs that are left unanswered
    parts = {part.__name__: part for part in (states, jobs, more_jobs, doctor)}
    print(f"{'Work':<52}{'ms':>10}{'Baseline':>10}{'Ratio':>8}")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        for part in sys.argv[1:] or parts:
            for name, spent, baseline, target in parts[part](Path(folder)):
                ratio = spent / baseline
                verdict = "MISSED" if target and ratio > target else "met"
                goal = f"  at most {target}: {verdict}" if target else ""
                missed |= verdict == "MISSED"
                print(f"{name:<52}{spent * 1e3:>10.1f}{baseline * 1e3:>10.1f}{ratio:>8.1f}{goal}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
