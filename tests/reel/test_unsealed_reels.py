"""Checks that must hold on their own, with no seal's hash or replay to back them up."""

import forgery
import pytest
from forgery import BASELINE, CHECKPOINT, NOTES, SEAL, TICKS, Frames, forged
from games import Walker, failing_at, record_walk, verify

import tickreel


@pytest.fixture
def unsealed(reel):
    with pytest.raises(KeyError):
        record_walk(reel, failing_at(14, KeyError()))
    with forged(reel) as frames:
        del frames[frames.position(SEAL)]
    return reel


def test_another_format_version_is_damage(unsealed):
    data = unsealed.read_bytes()
    unsealed.write_bytes(data[:9] + b"\x01" + data[10:])
    assert tickreel.verify(unsealed).verdict == "damaged"


@pytest.mark.slow
def test_any_byte_changed_is_found_without_the_program(unsealed):
    data = unsealed.read_bytes()
    assert "not installed" in tickreel.verify(unsealed).message
    for position in range(10, len(data)):
        unsealed.write_bytes(data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :])
        assert tickreel.verify(unsealed).verdict == "damaged", position


def start_mid_run_without_a_state(frames):
    frames.first(BASELINE).update(tick=10, state=None)
    del frames[2 : frames.position(CHECKPOINT) + 1]


@pytest.mark.parametrize(
    ("edit", "text"),
    [
        (lambda frames: frames.append((NOTES, [])), "goes on after a crash"),
        (lambda frames: frames.all(TICKS)[1].update(first=12), "tick 11 is missing"),
        (start_mid_run_without_a_state, "without a state"),
    ],
)
def test_a_wrong_structure_is_found_without_the_program(unsealed, edit, text):
    with forged(unsealed) as frames:
        edit(frames)
    report = tickreel.verify(unsealed)
    assert report.verdict == "damaged"
    assert text in report.message


def test_a_frame_is_never_larger_than_its_contents(unsealed):
    unsealed.write_bytes(unsealed.read_bytes() + forgery.frame(0xF0, b"ab", size=1))
    assert "larger than its contents" in verify(unsealed).message


def test_opening_checks_the_order_of_the_index(reel):
    record_walk(reel)
    Frames.read(reel).write(reel, lambda index: index[12:] + index[:12])
    with pytest.raises(tickreel.Damaged, match="out of order"):
        tickreel.open(reel, programs=[Walker])
