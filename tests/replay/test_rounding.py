"""The reason `rounding`, and all that must not be taken for it."""

import math

import numpy
import pytest
from forgery import HEADER, forged
from games import verify

import tickreel
from tickreel.replay.rounding import Closeness
from tickreel.reports.facts import summary
from tickreel.sim.values import encode


def swinging(nudge=lambda self: None, **members):
    """`nudge` stands for what another platform does otherwise, from tick 5 on."""

    def start(self):
        self.n, self.angle, self.tiny, self.field = 0, 1.0, 1e-19, numpy.ones(4)

    def step(self):
        self.n += 1
        self.angle += 0.25
        if self.n >= 5:
            nudge(self)

    return type("Swing", (), {"__init__": start, "step": step, **members})


def last_digit(self):
    self.angle = math.nextafter(self.angle, math.inf)
    self.field[2] = math.nextafter(self.field[2], 0)


def record(reel, program, **header):
    with tickreel.record(program, reel, checkpoint_every=10) as run:
        for _ in range(30):
            run.step()
    with forged(reel) as frames:
        frames.first(HEADER).update(header)


@pytest.mark.parametrize("members", [{}, {"restore": lambda self, state: vars(self).update(state)}])
def test_last_digits_on_another_platform_are_rounding_and_never_verified(reel, members):
    record(reel, swinging(**members), platform="emscripten")
    report = verify(reel, swinging(last_digit, **members))
    assert (report.verdict, report.reason, report.divergence.tick) == ("diverged", "rounding", 5)
    assert report.exit_code() == 1 and report.ticks_checked == 4
    assert "an error of at most" in report.message and "e-14" in report.message
    assert summary(report) == "only in the last digits, from tick 5"
    assert (report.stretches[-1].last, report.stretches[-1].reason) == (30, "rounding")


@pytest.mark.parametrize("header", [{}, {"platform": "emscripten", "source": "0" * 32}])
def test_last_digits_are_no_rounding_on_the_same_platform_or_with_another_source(reel, header):
    record(reel, swinging(), **header)
    assert verify(reel, swinging(last_digit)).reason == "state"


@pytest.mark.parametrize(
    "nudge",
    [
        lambda self: setattr(self, "angle", self.angle + 1e-6),
        lambda self: setattr(self, "tiny", 2e-19),
        lambda self: setattr(self, "tiny", math.nan),
        lambda self: setattr(self, "more", 0.0),
        lambda self: self.field.fill(math.inf),
        lambda self: last_digit(self) or setattr(self, "n", self.n + (self.n == 28)),
        lambda self: last_digit(self) or 1 / (25 - self.n),
        lambda self: setattr(self, "angle", self.angle + {5: 1, 6: -1}.get(self.n, 0)),
    ],
)
def test_any_other_difference_is_no_rounding(reel, nudge):
    record(reel, swinging(), platform="emscripten")
    report = verify(reel, swinging(nudge))
    assert (report.verdict, report.reason) == ("diverged", "state")


@pytest.mark.parametrize(("error", "reason"), [(1e-8, "rounding"), (1e-6, "state")])
def test_a_float32_in_the_state_excuses_only_its_last_digit_in_other_floats(reel, error, reason):
    def program(error):
        def nudge(self):
            self.narrow = numpy.float32(1)
            self.angle += error * (self.n == 5) * 4

        return swinging(nudge)

    record(reel, program(0), platform="emscripten")
    assert verify(reel, program(error)).reason == reason


@pytest.mark.parametrize(
    ("recorded", "replayed"),
    [
        ((1.7e9, 0.1), (1.7e9 + 1e-6, 0.9)),
        (numpy.array([1e18, 1e18, 3]), numpy.array([1e18, 1e18, 5000])),
        ([numpy.ones(1, "f2"), 1_001_000.0], [numpy.ones(1, "f2"), 999_000.0]),
    ],
)
def test_a_large_or_coarse_neighbour_excuses_nothing(recorded, replayed):
    assert not Closeness(None).add(1, encode(recorded), encode(replayed))


@pytest.mark.parametrize(("error", "is_close"), [(1e-7, True), (0.01, False)])
def test_a_running_sum_is_measured_by_what_it_has_gained(error, is_close):
    closeness, before = Closeness("sum"), encode({"sum": 1e8})
    assert closeness.add(1, before, before)
    sums = (encode({"sum": 1e8 + 1000 + each}) for each in (0, error))
    assert closeness.add(2, *sums) == is_close


def test_a_run_that_drifts_away_says_how_long_it_stayed_close(reel):
    record(reel, swinging(), platform="emscripten")
    drifting = swinging(
        lambda self: setattr(self, "angle", self.angle + 1e-15 * 2.0 ** (self.n - 4))
    )
    report = verify(reel, drifting)
    assert report.reason == "state" and "with rounding: up to tick 20," in report.message


def test_the_items_of_a_list_are_no_running_sum():
    assert not Closeness(None).add(1, encode([1e12, 3.0]), encode([1e12, 5.0]))
