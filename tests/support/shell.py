"""Runs `tickreel` as a user does, and watches the processes that it starts."""

import ctypes
import json
import os
import subprocess
import time
from pathlib import Path

from forks import TICKREEL, ForkServer, plain_environment

GAME = ("--program", "dice.py:Dice")
TIMEOUT = 120

_FORKS = ForkServer()


def start(*arguments, env=None, **options):
    """Takes Popen's options. The process is a fork where that makes no difference."""
    arguments, env = [*map(str, arguments)], plain_environment() | (env or {})
    if options.keys() <= {"cwd", "process_group"} and _FORKS.suits(env):
        return _FORKS.start(arguments, env, **options)
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([TICKREEL, *arguments], env=env, encoding="utf-8", **streams | options)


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
