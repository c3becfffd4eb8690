"""The writer never produces what the reader would refuse."""

import random

import pytest
from forgery import BASELINE, CHECKPOINT, TICKS, Frames
from games import (
    Asker,
    ByHand,
    Walker,
    outcome,
    probe,
    record_walk,
    variant,
    verify,
    with_extra,
)

import tickreel
from tickreel import BadValue, WriteFailed
from tickreel.reel import limits
from tickreel.sim.values import wire


def test_large_states_are_stored_at_only_some_checkpoints(reel):
    noise = random.Random(1).randbytes(64_000)
    program = variant(Walker, snapshot=lambda self: {**Walker.snapshot(self), "noise": noise})
    states = record_walk(reel, program, ticks=700, checkpoint_every=100)
    checkpoints = Frames.read(reel).all(CHECKPOINT)
    assert [each["tick"] for each in checkpoints if each["state"]] == [500, 700]
    report = verify(reel, program)
    assert (report.verdict, report.checkpoints_checked) == ("verified", 8)
    assert tickreel.open(reel, programs=[program]).state(650) == states[650]

    drifting = with_extra(program, lambda self, tick: tick.number == 50 and setattr(self, "x", 0))
    assert verify(reel, drifting, details=True).divergence.fields[0].tick == 500


def test_a_state_past_the_limits_is_hashed_and_not_stored(reel, monkeypatch):
    monkeypatch.setattr(wire, "MAX_VALUE_BYTES", 1000)
    program = variant(Walker, snapshot=lambda self: [self.x, bytes(1000)])
    record_walk(reel, program)
    frames = Frames.read(reel)
    assert not any(each["state"] for each in frames.all(BASELINE) + frames.all(CHECKPOINT))
    assert outcome(verify(reel, program)) == "verified"
    assert tickreel.open(reel, programs=[program]).state(25)[0] == 25


def test_requests_too_large_for_a_frame_are_refused(reel, monkeypatch):
    monkeypatch.setattr(wire, "MAX_VALUE_BYTES", 5000)
    program = with_extra(Asker, lambda self, tick: tick.request("double", 1, actor="x" * 200))
    with tickreel.record(program, reel, scheduler=ByHand()) as run:
        run.step()
        with pytest.raises(BadValue, match="requests of one tick"):
            run.step([("ask", 1)] * 30)
    assert verify(reel, program).ticks_checked == 1


def test_blocks_stay_within_their_limits(reel):
    program = probe(lambda tick: len(tick.inputs))
    with tickreel.record(program, reel, checkpoint_every=10**6, scheduler=ByHand()) as run:
        for number in range(4200):
            run.step([bytes(200_000)] if number in (4100, 4101) else [])
    assert [block["first"] for block in Frames.read(reel).all(TICKS)] == [1, 4097, 4102]
    assert outcome(verify(reel, program)) == "verified"


def test_a_reel_at_its_limit_is_sealed_and_the_run_goes_on(reel, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TICKS", 5)
    with tickreel.record(Walker, reel) as run:
        with pytest.raises(WriteFailed, match="reached the limits"):
            while True:
                run.step([1])
        assert run.step([1]) == 6
    report = verify(reel)
    assert (report.verdict, report.ending, report.ticks) == ("verified", "cut", 5)
