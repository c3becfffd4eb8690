"""What a tick costs if the state is a large array or many objects, beside a baseline for each.

Run `python benchmarks/states.py`. It exits with 1 if a target is missed. The steps do next to
nothing, so the times are those of recording.
"""

import hashlib
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy
from mesa.examples import BoltzmannWealth

import tickreel

OBJECTS, TICKS, REPEATS = 2000, 10, 15
FIELDS = [numpy.random.default_rng(seed).random((512, 512), "float32") for seed in range(3)]


class Heat:
    def __init__(self):
        self.field = FIELDS[0]

    def step(self, tick):
        self.field = FIELDS[tick.number % len(FIELDS)]  # every cell changes


@dataclass
class Bird:
    x: float
    y: float
    energy: int
    state: str


class Animal:
    def __init__(self, **attributes):
        for name, value in attributes.items():
            setattr(self, name, value)


def flock(make, *, has_snapshot=False):
    class Flock:
        def __init__(self):
            self.time = 0
            self.birds = [
                make(self, x=n * 0.37, y=n / 7, energy=n, state="flying") for n in range(OBJECTS)
            ]

        def step(self, tick):
            self.time += 1

    if has_snapshot:
        Flock.snapshot = lambda self: {"time": self.time, "birds": self.birds}
    return Flock


HASHING, DICTS = "Hashing the array's bytes", "2,000 dicts in a snapshot"
# A name, its program and detail, its baseline, and the most that it may cost against that.
CASES = [
    ("A 512 x 512 float32 array", Heat, "digests", HASHING, 2),
    ("The same, with full detail", Heat, "full", HASHING, 15),
    (DICTS, flock(lambda _, **bird: bird, has_snapshot=True), "digests", DICTS, None),
    (
        "2,000 dataclasses in a snapshot",
        flock(lambda _, **bird: Bird(**bird), has_snapshot=True),
        "digests",
        DICTS,
        4,
    ),
    ("2,000 objects, no snapshot", flock(lambda _, **bird: Animal(**bird)), "digests", DICTS, 4),
    (
        "The same, each knowing its world",
        flock(lambda world, **bird: Animal(world=world, **bird)),
        "digests",
        DICTS,
        None,
    ),
]


def measure(folder):
    """Milliseconds a tick. The cases alternate, and the quickest of each counts."""
    work = {HASHING: lambda: hashlib.blake2b(FIELDS[0], digest_size=4).digest()}
    with ExitStack() as stack:
        for number, (name, program, detail, *_) in enumerate(CASES):
            run = tickreel.record(program, folder / f"{number}.reel", detail=detail)
            work[name] = stack.enter_context(run).step
        times = {name: [] for name in work}
        for _ in range(REPEATS):
            for name, tick in work.items():
                start = time.process_time()
                for _ in range(TICKS):
                    tick()
                times[name].append((time.process_time() - start) / TICKS * 1e3)
    for number, (_, program, *_) in enumerate(CASES):
        report = tickreel.verify(folder / f"{number}.reel", programs=[program])
        if (report.verdict, report.unchecked) != ("verified", 0):
            sys.exit(f"The benchmark's reel is {report.verdict}: {report.message}")
    return {name: min(each) for name, each in times.items()}


def going_back(folder):
    """Milliseconds for the first visit to the end of a Mesa run, and for ticks behind it."""
    with tickreel.record(BoltzmannWealth, folder / "back.reel") as run:
        for _ in range(1000):
            run.step()
    times = []
    with tickreel.open(folder / "back.reel", programs=[BoltzmannWealth]) as replay:
        for tick in [1000, *range(990, 0, -37)]:
            start = time.process_time()
            replay.state(tick)
            times.append((time.process_time() - start) * 1e3)
    return times[0], statistics.median(times[1:])


def main():
    with tempfile.TemporaryDirectory() as folder:
        times, (first, later) = measure(Path(folder)), going_back(Path(folder))
    print(f"{'State':<36}{'ms a tick':>10}{'Ratio':>8}")
    print(f"{HASHING:<36}{times[HASHING]:>10.2f}")
    missed = False
    for name, _, _, baseline, target in CASES:
        ratio = times[name] / times[baseline]
        goal = f"  at most {target}: {'met' if ratio <= target else 'MISSED'}" if target else ""
        missed |= goal.endswith("MISSED")
        print(f"{name:<36}{times[name]:>10.2f}{ratio:>8.1f}{goal}")
    print(f"\nTick 1,000 without restore: {first:,.0f} ms; then an earlier one: {later:.0f} ms")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
