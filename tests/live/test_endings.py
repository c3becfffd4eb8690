"""How a recording ends: by a signal, an exit or an error, and with executors that still run."""

import asyncio
import contextlib
import functools
import signal
import sys
import threading
import time

import pytest
from forgery import ANSWER, FAILURE, NOTES, SEAL, UNFINISHED, Frames
from games import Asker, Grid, Walker, failing_at, record_walk, variant, verify, with_extra
from recording_script import run_script

import tickreel
from tickreel.live import closing


@pytest.fixture(autouse=True)
def handler_put_back():
    before = signal.getsignal(signal.SIGTERM)
    yield
    signal.signal(signal.SIGTERM, before)


def signalled_at(number, handler, program=Walker):
    def step(self, tick):
        if tick.number == number:
            signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGTERM, handler)
    return with_extra(program, step)


def uninstalling(number, frame):
    signal.signal(number, signal.SIG_IGN)
    sys.exit(128 + number)


def forgetting(number, frame):
    del number, frame
    sys.exit("stopped")


def raising(error, *_):
    raise error


@pytest.mark.parametrize("handler", [lambda *_: sys.exit(0), uninstalling, forgetting])
@pytest.mark.parametrize(("base", "ending"), [(Walker, "finished"), (Grid, "exited")])
def test_an_exit_from_a_signal_handler_ends_the_reel_with_the_tick_before(
    reel, handler, base, ending
):
    with pytest.raises(SystemExit):
        record_walk(reel, signalled_at(4, handler, base))
    report = verify(reel)
    assert (report.verdict, report.ticks_checked, report.crash) == ("verified", 3, None)
    assert report.ending == ending


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_another_exception_from_a_signal_handler_is_no_crash(reel, is_wrapped):
    program = signalled_at(4, functools.partial(raising, TimeoutError("too slow")))

    def wrapping(self, tick):
        try:
            program.step(self, tick)
        except TimeoutError as error:
            raise OSError from error

    with pytest.raises(OSError):
        record_walk(reel, variant(program, step=wrapping) if is_wrapped else program)
    report, frames = verify(reel), Frames.read(reel)
    assert (report.verdict, report.ticks_checked, report.crash) == ("incomplete", 3, None)
    assert "too slow" in frames.first(FAILURE)["traceback"]
    assert frames.first(UNFINISHED)["tick"] == 4


def test_a_handler_that_the_step_itself_calls_crashes_it(reel):
    def handler(number=None, frame=None):
        raise KeyError

    signal.signal(signal.SIGTERM, handler)
    program = with_extra(Walker, lambda self, tick: handler())
    with pytest.raises(KeyError):
        record_walk(reel, program)
    assert verify(reel, program).crash.type == "KeyError"


def test_a_crash_after_a_signal_that_was_caught_is_a_crash(reel):
    program = failing_at(2, KeyError())
    signal.signal(signal.SIGTERM, functools.partial(raising, TimeoutError()))
    try:
        signal.raise_signal(signal.SIGTERM)
    except TimeoutError:
        with pytest.raises(KeyError):
            record_walk(reel, program)
    assert verify(reel, program).crash.tick == 2


@pytest.mark.parametrize(("code", "ending"), [(0, "finished"), (None, "finished"), (3, "crashed")])
def test_an_exit_in_a_step_is_a_crash_only_with_an_error_code(reel, code, ending):
    program = failing_at(4, SystemExit(code))
    with pytest.raises(SystemExit):
        record_walk(reel, program)
    report = verify(reel, program)
    assert (report.verdict, report.ending, report.ticks) == ("verified", ending, 3)


@pytest.mark.parametrize(
    ("block", "ending"),
    [
        ("with run: render()", "abandoned"),
        ("render()", "abandoned"),
        ("try: render()\nfinally: run.close()", "finished"),
        ("try: render()\nexcept Exception: run.stop_recording(abandon=True)", "abandoned"),
    ],
)
def test_an_exception_outside_a_step_is_kept(reel, block, ending):
    opening = "def render(): 1 / 0\nrun = tickreel.record(Walker, reel)\nrun.step()\n"
    run_script(reel, opening + block)
    frames = Frames.read(reel)
    failure = frames.first(FAILURE)
    assert (frames.first(SEAL)["ending"], failure["type"]) == (ending, "ZeroDivisionError")
    assert "in render" in failure["traceback"]


def test_an_exception_from_before_the_run_is_not_kept(reel):
    try:
        raise KeyError
    except KeyError:
        run = tickreel.record(Walker, reel)
        run.step()
        run.close()
    assert not Frames.read(reel).all(FAILURE)


def slow(number):
    time.sleep(0.05)
    return number


async def slow_async(number):
    await asyncio.sleep(0.05)
    return number


def answers(reel):
    return sorted(answer["id"] for answer in Frames.read(reel).all(ANSWER))


@pytest.mark.parametrize("executor", [slow, slow_async])
@pytest.mark.parametrize(
    "end", [lambda run: None, lambda run: run.step([("raise", "")]), lambda run: int("render")]
)
def test_running_executors_are_heard_out_and_queued_ones_never_start(reel, executor, end):
    program = variant(Asker, jobs=[tickreel.Job("double", concurrency=2)])
    gate = threading.Event()

    def gated(number):
        gate.wait()
        return executor(number)

    run = tickreel.record(program, reel, executors={"double": gated})
    with contextlib.suppress(ValueError), run:
        run.step([("ask", 1)] * 5)
        gate.set()
        end(run)
    assert answers(reel) == [1, 2]
    assert verify(reel, program).verdict in ("verified", "incomplete")


def test_async_with_hears_out_the_executors_on_the_callers_loop(reel):
    async def play():
        async with tickreel.record(Asker, reel, executors={"double": slow_async}) as run:
            run.step([("ask", 1)])

    asyncio.run(play())
    assert (answers(reel), verify(reel).verdict) == ([1], "verified")


def test_what_is_given_up_is_logged_and_noted(reel, monkeypatch, caplog):
    monkeypatch.setattr(closing, "CLOSING_SECONDS", 0.02)
    release = threading.Event()
    with tickreel.record(Asker, reel, executors={"double": lambda _: release.wait(10)}) as run:
        run.step([("ask", 1)])
    release.set()
    [[(_, _, text, _)]] = Frames.read(reel).all(NOTES)
    assert "1 running executor, for request 1 (double)" in text
    assert text in caplog.text
    assert verify(reel).verdict == "verified"


def test_executors_that_have_timed_out_still_count_towards_concurrency():
    release, started = threading.Event(), []

    def hanging(number):
        started.append(number)
        return release.wait(10) and number

    job = tickreel.Job("double", concurrency=2, timeout=0.02)
    with tickreel.Run(variant(Asker, jobs=[job]), executors={"double": hanging}) as run:
        run.step([("ask", number) for number in range(8)])
        run.wait()
        run.step([("ask", 8), ("cancel", 9)])
        assert [result.outcome for result in run.sim.last_results] == ["timed_out"] * 8
        assert sorted(started) == [0, 1]
        release.set()
        deadline = time.monotonic() + 10
        while len(started) == 2:
            assert time.monotonic() < deadline
            run.step([("ask", 9)])
            run.wait()
