"""The replay without drawing must not begin with what the first replay left in a module."""

import sys

import pytest

import tickreel
from tickreel.backend.verdict import verify_and_film
from tickreel.programs.loading import load_program

SOURCE = """
import itertools, random
COUNT, SEEN, DICE, IDS = 0, {{"all": []}}, random.Random(1), itertools.count()

class Counter:
    made = 0
    x = 0
    def __init__(self):
        Counter.made += 1
    def step(self, tick):
        global COUNT
        COUNT += 1
        SEEN["all"].append(1)
        self.x = {x}
    def snapshot(self):
        return {{"x": self.x}}
    def draw(self, scene):
        scene.actor("it", 0, 0)
"""


@pytest.mark.parametrize(
    ("recorded", "now"),
    [
        ("COUNT", "COUNT + (tick.number >= 5)"),
        ("DICE.random()", "DICE.random() + (tick.number >= 5)"),
        ("next(IDS)", "next(IDS) + (tick.number >= 5)"),
        # A second replay would match in these.
        ("0", "int(len(SEEN['all']) == 5)"),
        ("0", "int(next(IDS) == 4)"),
        ("0", "int(Counter.made == 1 and tick.number == 5)"),
    ],
)
def test_state_in_a_module_does_not_move_a_divergence(tmp_path, recorded, now):
    def load(name, x):
        (file := tmp_path / f"{name}.py").write_text(SOURCE.format(x=x))
        return load_program(f"{file}:Counter")

    try:
        with tickreel.record(load("counter_then", recorded), tmp_path / "a.reel") as run:
            for _ in range(9):
                run.step()
        program = load("counter_now", now)
        report, warning = verify_and_film(tmp_path / "a.reel", [program], lambda *_: None)
    finally:
        for name in ("counter_then", "counter_now"):
            sys.modules.pop(name, None)
    assert (report.verdict, report.divergence and report.divergence.tick) == ("diverged", 5)
    assert warning is None
