"""What filming costs a tick, for pictures and the automatic map, beside a plain verification."""

import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from mesa import examples

import tickreel
from tickreel.backend.verdict import verify_and_film
from tickreel.programs.classes import describe
from tickreel.replay.verification import Observer, observe


class Nothing:
    """It has nothing to draw."""

    def __init__(self) -> None:
        self.accounts = {f"account {number}": {"balance": number} for number in range(100)}

    def step(self) -> None:
        self.accounts["account 0"]["balance"] += 1


class Frames:
    """A box that moves over a frame of 600 by 400."""

    def __init__(self) -> None:
        self.left = 0

    def step(self) -> None:
        self.left = (self.left + 1) % 560

    def draw(self, scene: tickreel.Scene) -> None:
        frame = np.full((400, 600, 3), 255, "u1")
        frame[180:220, self.left : self.left + 40] = 200, 40, 40
        scene.image(frame, 0, 0, 6, 4)


class Waves:
    """A smooth field of 512 by 512."""

    def __init__(self) -> None:
        y, x = np.mgrid[:512, :512]
        self.field = (np.sin(x / 40) * np.cos(y / 60)).astype("f4")

    def step(self) -> None:
        self.field = np.roll(self.field, 1, axis=1)


class Noise(Waves):
    """A field of 512 by 512 that does not compress."""

    def step(self) -> None:
        self.field = np.random.random((512, 512)).astype("f4")


def measure(definition: Any, ticks: int, path: Path) -> None:
    with tickreel.record(definition, path, seed=1) as run:
        for _ in range(ticks):
            run.step()
    programs, sizes = [describe(definition)], []
    start = time.process_time()
    observe(path, programs, Observer())
    middle = time.process_time()
    report, _ = verify_and_film(path, programs, lambda _, data: sizes.append(len(data)))
    plain, filmed = (1000 * each / ticks for each in (middle - start, time.process_time() - middle))
    assert report.verdict == "verified", report.message
    size = sum(sizes) / ticks / 1000
    print(f"{definition.__name__}: {plain:.3f} ms, with film {filmed:.3f} ms and {size:.1f} kB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        runs = {Nothing: 20_000, Frames: 300, Waves: 200, Noise: 200}
        for definition, ticks in (
            runs | {examples.Schelling: 100, examples.WolfSheep: 100}
        ).items():
            measure(definition, ticks, Path(folder, f"{definition.__name__}.reel"))
