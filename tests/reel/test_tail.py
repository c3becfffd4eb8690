"""An open reel holds each tick at once, and the causes of the one that is running."""

import random
import signal
import time

import pytest
from forgery import UNFINISHED, forged
from games import Asker, ByHand, Walker, double, record_walk, verify, with_extra
from recording_script import run_script

import tickreel
from tickreel.live import recorder
from tickreel.reel import tail
from tickreel.reel.appending import Appender
from tickreel.reel.frames import HEAD_SIZE, Kind, pack_frame
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey
from tickreel.sim.values import decode


def surveyed(reel):
    with ReelFile(reel) as file:
        return survey(file)


@pytest.mark.parametrize(
    ("death", "number"),
    [
        ("os.abort()", signal.SIGABRT),
        ("ctypes.string_at(0)", signal.SIGSEGV),
        ("signal.raise_signal(signal.SIGTERM)", signal.SIGTERM),
    ],
)
def test_a_process_that_dies_in_a_step_leaves_that_ticks_inputs(reel, death, number):
    script = f"""
        import ctypes, resource
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        program = with_extra(Walker, lambda _, tick: 7 in tick.inputs and {death})
        run = tickreel.record(program, reel)
        for _ in range(3000):
            run.step([1])
        time.sleep(1 / 60)
        run.step([7], dt=0.5)
    """
    assert run_script(reel, script).returncode == -number
    last = surveyed(reel).unfinished
    assert (last.tick, decode(last.inputs), last.dt) == (3001, [7], 0.5)
    report = verify(reel)
    assert (report.verdict, report.ticks_checked) == ("incomplete", 3000)


@pytest.mark.parametrize("detail", ["digests", "full"])
def test_the_file_is_whole_during_and_after_every_step(reel, detail, monkeypatch):
    monkeypatch.setattr(recorder, "GUARDED_BURST", 10**6)
    chance, clock, notes = random.Random(1), ByHand(), []

    def disturb(self, tick):
        for act in clock.ring, clock.answer, lambda: notes.append(run.note("chat", "x" * 900)):
            if chance.random() < 0.15:
                act()
        found = surveyed(reel)
        assert (found.last_tick, found.unfinished.tick) == (tick.number - 1, tick.number)
        assert found.unfinished.delivered == [result.id for result in tick.results]

    options = {"executors": {"double": double}, "checkpoint_every": 25, "detail": detail}
    with tickreel.record(with_extra(Asker, disturb), reel, scheduler=clock, **options) as run:
        seconds = 0
        for number in range(1, 61):
            dt = chance.choice([None, 0.5])
            run.step([("ask", 1), ("cancel", number - 2)][: chance.randrange(3)], dt)
            seconds += dt or 1 / 30
            found = surveyed(reel)
            assert (found.unfinished, found.notes, found.torn_bytes) == (None, len(notes), 0)
            assert (verify(reel).ticks_checked, found.seconds) == (number, pytest.approx(seconds))
    assert verify(reel).verdict == "verified"


def test_a_kill_in_the_middle_of_overwriting_the_tail_leaves_no_damage(reel, monkeypatch):
    verdicts, write = [], Appender._write

    def page_by_page(writer, data):
        while data:
            room = 4096 - writer._output.file.tell() % 4096
            write(writer, data[:room])
            data = data[room:]
            verdicts.append(tickreel.verify(reel, programs=[Noisy]).verdict)

    class Noisy(Walker):
        def step(self, tick):
            pass

    chance = random.Random(2)
    with tickreel.record(Noisy, reel, checkpoint_every=4, scheduler=ByHand()) as run:
        monkeypatch.setattr(Appender, "_write", page_by_page)
        for _ in range(12):
            run.step([chance.randbytes(3000)])
        monkeypatch.undo()
    assert set(verdicts) == {"incomplete"}


@pytest.mark.parametrize("cut", [1, 9, 16])
def test_a_marker_that_is_overwritten_up_to_the_end_of_a_page_still_marks_the_tail(cut):
    head = pack_frame(Kind.TICKS, b"ticks")[:HEAD_SIZE]
    torn = head[:cut] + tail.MARKER[cut:]
    assert tail.is_marker(torn, 4096 - cut)
    assert not tail.is_marker(torn, 100)
    assert not tail.is_marker(head, 4096 - cut)


def test_a_reel_is_read_as_it_was_when_it_was_opened(reel):
    with tickreel.record(Walker, reel, checkpoint_every=10) as run:
        for _ in range(14):
            run.step([1])
        replay = tickreel.open(reel, programs=[Walker])
        for _ in range(14):
            run.step([1])
    assert (replay.last_tick, replay.state(14)["x"]) == (14, 14)


def test_a_tail_that_is_cut_or_changed_only_loses_ticks(reel):
    with tickreel.record(Walker, reel, scheduler=ByHand()) as run:
        start = reel.stat().st_size + 17
        for _ in range(3):
            run.step([1])
        data = reel.read_bytes()
    for end in range(start, len(data)):
        for rest in b"", bytes([data[end] ^ 1]) + data[end + 1 :]:
            reel.write_bytes(data[:end] + rest)
            report = verify(reel)
            assert (report.verdict, report.ticks_checked) == ("incomplete", report.ticks)
            assert report.ticks < 3


@pytest.mark.parametrize(
    ("ticks", "inputs", "text"),
    [([27], b"\x90", "out of order"), ([26, 26], b"\x90", "goes on"), ([26], b"\x01", "inputs")],
)
def test_a_wrong_unfinished_tick_is_damage(reel, ticks, inputs, text):
    record_walk(reel)
    with forged(reel) as frames:
        rest = {"inputs": inputs, "dt": None, "delivered": []}
        frames[-1:] = [(UNFINISHED, {"tick": tick, **rest}) for tick in ticks]
    report = verify(reel)
    assert report.verdict == "damaged"
    assert text in report.message


def test_a_sealed_reel_is_no_larger_for_it(tmp_path, monkeypatch):
    monkeypatch.setattr(time, "perf_counter", (tick / 60 for tick in range(10**6)).__next__)
    record_walk(tmp_path / "with", ticks=300, scheduler=ByHand())
    monkeypatch.setattr(recorder.Recorder, "begin_tick", lambda *_: None)
    record_walk(tmp_path / "without", ticks=300, scheduler=ByHand())
    assert (tmp_path / "with").read_bytes() == (tmp_path / "without").read_bytes()
