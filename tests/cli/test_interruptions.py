"""Programs that hang or die, and users who give up. No process may be left behind."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from dice import Dice
from shell import GAME, are_gone, eventually, finish, reports, run, start, stuck_processes

from tickreel.native.verify import VerifyOptions, check_reels


class Lucky(Dice):
    """Parts from the dice after they hang, so that comparing them has to replay that far."""

    def step(self, tick):
        super().step(tick)
        self.total += tick.number == 8


def test_a_program_that_hangs_is_interrupted(record):
    settings = VerifyOptions(["dice.py:Dice"], timeout=2)

    def hold_until_stuck(*_):
        stuck_processes()  # so that a slow start cannot use up the timeout

    [report] = check_reels([record("stuck.reel", trouble="hang")], settings, hold_until_stuck)
    assert (report.verdict, report.ticks) == ("interrupted", 20)
    assert "no progress for 2 seconds at some point after tick" in report.message
    assert are_gone(stuck_processes())


def test_an_import_that_hangs_is_interrupted(record, write):
    write("endless.py", "while True: pass")
    settings = VerifyOptions(["endless.py:Game"], timeout=0.2)
    [report] = check_reels([record("good.reel")], settings, lambda *_: None)
    assert (report.verdict, report.exit_code()) == ("interrupted", 2)
    assert report.message.startswith("The program made no progress for 0.2 seconds while loading;")


def test_a_process_that_dies_does_not_stop_the_other_reels(record):
    reels = [record("a.reel", trouble="leave"), record("b.reel", trouble="fork_and_die")]
    done = run("verify", *reels, record("c.reel"), *GAME, "--json")
    left, killed, good = reports(done)
    assert (done.returncode, done.stderr) == (2, "")
    assert (left["verdict"], killed["verdict"]) == ("interrupted", "interrupted")
    assert "with exit code 3" in left["message"]
    assert "from signal 9" in killed["message"]
    assert (left["ticks"], good["verdict"]) == (20, "verified")
    assert are_gone(stuck_processes())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_cancelling_gives_every_reel_a_verdict(record, number):
    reels = [record("a.reel"), record("b.reel", trouble="hang"), record("c.reel")]
    process = start("verify", *reels, *GAME, "--json", "--report", "all.json", process_group=0)
    pids = stuck_processes()
    os.killpg(process.pid, number)
    done = finish(process)
    assert (done.returncode, done.stderr) == (2, "")
    verdicts = [report["verdict"] for report in reports(done)]
    assert verdicts == ["verified", "interrupted", "interrupted"]
    assert Path("all.json").read_text().count("was cancelled") == 2
    assert are_gone(pids)


def test_killing_the_command_ends_the_program_too(record):
    process = start("verify", record("stuck.reel", trouble="hang"), *GAME)
    pids = stuck_processes()
    process.kill()
    assert finish(process).stderr == ""
    assert are_gone(pids)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_cancelled_recording_leaves_nothing(folder, number):
    before = set(folder.iterdir())
    process = start("record", "courier", "-o", "town.reel", "--ticks", 10_000_000)
    eventually(lambda: list(folder.glob(".draft-*/town.reel")))
    process.send_signal(number)
    done = finish(process)
    assert done.returncode == 130
    assert done.stderr == "Cancelled before `tickreel record` had finished.\n"
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize(
    "command",
    [
        "cut stuck.reel -o out/a.reel",
        "compare stuck.reel other.reel --report out/a.json",
        "compare stuck.reel --against old.py:Dice --report out/a.json",
        "export stuck.reel -o out/a.html --native",
        "state stuck.reel --tick 10",
    ],
)
def test_ctrl_c_ends_a_program_that_hangs_and_leaves_no_draft(record, write, command):
    write("old.py", Path("dice.py").read_text())
    Path("out").mkdir()
    record("stuck.reel", trouble="hang")
    record("other.reel", Lucky)
    process = start(*command.split(), *GAME, process_group=0)
    pids = stuck_processes()
    os.killpg(process.pid, signal.SIGINT)
    done = finish(process)
    assert (done.returncode, done.stdout) == (130, "")
    assert done.stderr == f"Cancelled before `tickreel {command.split()[0]}` had finished.\n"
    assert list(Path("out").iterdir()) == []
    assert are_gone(pids)


def test_a_signal_that_strikes_in_a_finalizer_still_ends_the_command():
    code = """
import signal
import subprocess
import sys, time, weakref
from tickreel.cli.terminal import prepare_process
prepare_process()
weakref.finalize(set(), signal.raise_signal, signal.SIGTERM)
for _ in range(3000):
    time.sleep(0.01)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, check=False)
    assert done.returncode != 0 and b"KeyboardInterrupt" in done.stderr
