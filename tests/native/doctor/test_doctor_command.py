import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import get_args

import pytest
from shell import run

from tickreel.native.doctor.findings import Check

DOCTOR = [sys.executable, "-m", "tickreel", "doctor"]
MANUAL = Path(__file__).parents[3] / "docs" / "reference/doctor.md"


def doctor(*arguments):
    return run("doctor", *arguments)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path("/proc", pid, "stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def test_the_example_in_the_manual_prints_what_it_shows():
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", MANUAL.read_text(encoding="utf-8"), re.DOTALL))
    Path("game.py").write_text(blocks["py"])
    command, _, shown = blocks["console"].partition("\n")
    recording = "import game, tickreel\nwith tickreel.record(game.Game, 'run.reel') as run:\n"
    subprocess.run(
        [sys.executable, "-c", recording + " for _ in range(20): run.step()"], check=True
    )

    done = doctor(*command.split()[3:])
    assert (done.returncode, done.stdout, done.stderr) == (1, shown, "")


def test_a_game_that_only_looks_suspicious_is_clean(admit):
    admit("healthy")
    done = doctor("run.reel", "--program", "healthy.py", "--json")

    diagnosis = json.loads(done.stdout)
    assert (done.returncode, done.stderr, done.stdout.count("\n")) == (0, "", 1)
    assert (diagnosis["findings"], diagnosis["report"]["verdict"]) == ([], "verified")
    assert diagnosis["checked"] == [each for each in get_args(Check) if each != "repeat"]


def test_a_check_that_cannot_finish_is_not_called_clean(admit, monkeypatch):
    admit("troubled")
    monkeypatch.setenv("TROUBLE", "draw")
    done = doctor("run.reel", "--program", "troubled.py")

    assert done.returncode == 2
    assert "Not checked: draw. draw() raises AttributeError" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("not fully examined")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["troubled.py"], "is a program, not a reel"),
        (["run.reel"], "add it with --program"),
        (["run.reel", "--program", "troubled.py:Trouble"], "write troubled.py:Troubled"),
    ],
)
def test_a_mistake_gives_one_line(admit, arguments, words):
    admit("troubled")
    done = doctor(*arguments)

    [line] = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert words in line


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_program_ends_with_the_command(admit, ending):
    admit("troubled")
    command = [*DOCTOR, "run.reel", "--program", "troubled.py"]
    settings = {**os.environ, "TROUBLE": "spin", "TMPDIR": str(Path.cwd())}
    with subprocess.Popen(command, env=settings, stderr=subprocess.PIPE) as process:
        wait_until(Path("stuck.pid").exists)
        process.send_signal(ending)
        assert b"Traceback" not in process.stderr.read()
    wait_until(lambda: not is_running(Path("stuck.pid").read_text()))
