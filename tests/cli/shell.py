"""Runs `tickreel` as a user does, and watches the processes that it starts."""

import ctypes
import json
import os
import subprocess
import sys
import time
from pathlib import Path

TICKREEL = str(Path(sys.executable).with_name("tickreel"))
GAME = ("--program", "dice.py:Dice")
TIMEOUT = 120

_COLOR_SETTINGS = ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE", "TTY_INTERACTIVE")


def start(*arguments, env=None, **options):
    inherited = {name: value for name, value in os.environ.items() if name not in _COLOR_SETTINGS}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(
        [TICKREEL, *map(str, arguments)],
        env={**inherited, "PYTHONIOENCODING": "utf-8", **(env or {})},
        encoding="utf-8",
        **{**streams, **options},
    )


def finish(process):
    """This returns only once every process that inherited the pipes has gone."""
    try:
        stdout, stderr = process.communicate(timeout=TIMEOUT)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def run(*arguments, **options):
    return finish(start(*arguments, **options))


def reports(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def refusal(done):
    """The one line that a mistake gives."""
    assert (done.returncode, done.stdout or "") == (2, ""), done.stderr
    [line] = done.stderr.splitlines()
    assert line.startswith("Error: ")
    return line.removeprefix("Error: ")


def without_privileges():
    """For `preexec_fn`: file permissions bind the new process even if it runs as root."""
    if os.getuid() == 0:
        drop_capability, override, read_search = 24, 1, 2
        for capability in (override, read_search):
            ctypes.CDLL(None).prctl(drop_capability, capability, 0, 0, 0)


def eventually(condition):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def stuck_processes():
    """Waits until the dice are stuck, and gives their process and the one that they started."""
    eventually(Path("stuck.pids").exists)
    return Path("stuck.pids").read_text().split()


def are_gone(pids):
    def is_running(pid):
        try:
            return Path("/proc", pid, "stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    return eventually(lambda: not any(map(is_running, pids)))
