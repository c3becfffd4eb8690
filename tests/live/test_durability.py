"""What reaches the file when the recording process dies or the disk fills up."""

import errno
import os
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import games
import pytest
from forgery import TICKS, Frames
from games import ByHand, Walker, verify

import tickreel

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses signals and resource limits")


@pytest.fixture
def child(reel):
    """Starts a script that has `run`, a recording of Walker."""
    started = []

    def start(script):
        opening = f"import games, tickreel\nrun = tickreel.record(games.Walker, {str(reel)!r})\n"
        command = [sys.executable, "-B", "-c", opening + textwrap.dedent(script)]
        started.append(
            subprocess.Popen(
                command, cwd=Path(games.__file__).parent, stdout=subprocess.PIPE, text=True
            )
        )
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()
        process.stdout.close()


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_incomplete(reel):
    """Returns how many ticks the reel has, all of which match and can be opened."""
    report = verify(reel)
    assert (report.verdict, report.ticks_checked) == ("incomplete", report.ticks)
    replay = tickreel.open(reel, programs=[Walker])
    assert (replay.last_tick, replay.state(report.ticks)["x"]) == (
        report.ticks,
        report.ticks % 1000,
    )
    return report.ticks


def test_a_killed_writer_leaves_every_tick_that_reached_the_file(reel, child):
    process = child("""
        while True:
            run.step([1])
            if run.tick == 1000:
                print("going", flush=True)
    """)
    assert process.stdout.readline() == "going\n"
    process.kill()
    assert process.wait() == -signal.SIGKILL
    assert assert_incomplete(reel) >= 900


def test_a_finished_tick_reaches_the_file_with_no_further_step(reel, child):
    process = child("""
        for _ in range(7):
            run.step([1])
        print("idle", flush=True)
        __import__("time").sleep(60)
    """)
    assert process.stdout.readline() == "idle\n"
    wait_until(lambda: verify(reel).ticks == 7)
    process.kill()
    process.wait()
    assert assert_incomplete(reel) == 7


def test_each_waiting_tick_has_a_flush_due_within_a_second(reel):
    clock = ByHand()
    with tickreel.record(Walker, reel, scheduler=clock) as run:
        for flushed in (0, 2, 4):
            run.step([1])
            run.step([1])
            [timer] = clock.timers
            assert timer.seconds < 1
            assert len(Frames.read(reel).all(TICKS)) == flushed // 2
            clock.ring()
            assert len(Frames.read(reel).all(TICKS)) == flushed // 2 + 1
            assert verify(reel).ticks == flushed + 2


def test_a_run_that_is_never_closed_keeps_its_ticks(reel, child):
    assert child("for _ in range(7): run.step([1])").wait() == 0
    assert assert_incomplete(reel) == 7


def test_a_write_that_fails_gives_a_clear_error_and_the_run_can_go_on(reel, child):
    process = child("""
        import resource
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        try:
            while True:
                run.step([1])
        except tickreel.WriteFailed as error:
            print(error.errno, error)
        print(run.tick)
        print(run.recording, run.step([1]) == run.tick % 1000)
        run.close()
    """)
    message, failed_at, after = process.communicate()[0].splitlines()
    assert message.startswith(f"{errno.EFBIG} Cannot write to {reel}: file too large.")
    assert (after, process.returncode, reel.stat().st_size) == ("False True", 0, 5000)
    assert assert_incomplete(reel) == int(failed_at) - 1


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("then", [tickreel.Run.step, tickreel.Run.close])
def test_a_full_disk_met_by_the_timer_is_raised_by_the_next_call(reel, then):
    clock = ByHand()
    run = tickreel.record(Walker, reel, scheduler=clock)
    run.step([1])
    with Path("/dev/full").open("wb") as full:
        os.dup2(full.fileno(), run._recorder.writer.file._output.file.fileno())
    clock.ring()
    with pytest.raises(tickreel.WriteFailed, match="the disk is full") as failure:
        then(run)
    assert (failure.value.errno, failure.value.path) == (errno.ENOSPC, str(reel))
    assert assert_incomplete(reel) == 1
