"""Everywhere, a program that hangs, dies, vanishes or runs out of memory is `interrupted`."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from shell import finish, start

import tickreel
from tickreel.native.verify import VerifyOptions
from tickreel.native.verify.remote_task import Caller, verify_for

GAME = """
import ctypes, os

def deadlock():  # in C and with the GIL, so that no signal handler or thread can stop it
    mutex = ctypes.create_string_buffer(64)
    while True:
        ctypes.PyDLL(None).pthread_mutex_lock(mutex)

TROUBLES = {
    "hang": deadlock,
    "die": lambda: os.kill(os.getpid(), 9),
    "vanish": lambda: os._exit(0),
    "memory": lambda: bytearray(2**60),
}

def trouble(when):
    if os.environ.get("WHEN") == when:
        TROUBLES[os.environ["TROUBLE"]]()

trouble("import")

class Game:
    x = 0

    def step(self, tick):
        self.x += 1 + sum(tick.inputs)
        if tick.number == 3:
            trouble("step")

    def snapshot(self):
        return self.x

    def restore(self, x):
        trouble("restore")
        self.x = x

    def draw(self, scene):
        trouble("draw")
        scene.actor("only", self.x, 0)
"""
WORDS = {
    "hang": "made no progress for 0.5 seconds",
    "die": "died from signal 9",
    "vanish": "died with exit code 0",
    "memory": "ran out of memory",
}
COMMANDS = [
    ("step", "verify a.reel"),
    ("step", "compare a.reel b.reel --json"),
    ("step", "compare a.reel --against old.py --json"),
    ("step", "cut a.reel --to 8 -o out/a.reel"),
    ("restore", "cut a.reel --from 4 -o out/a.reel"),
    ("draw", "export a.reel -o out/a.html --native"),
    ("step", "state a.reel --tick 5"),
    ("step", "export a.reel -o out/a.csv"),
    ("step", "export a.reel -o out/a.html --native"),
    ("import", "export a.reel -o out/a.html"),
    ("step", "doctor a.reel"),
    ("import", "site out/public"),
    ("import", "studio a.reel --no-open --port 0"),
    ("import", "record world.json -o out/a.reel"),
]


@pytest.fixture(autouse=True)
def project(write):
    for name in ("game.py", "old.py"):
        write(name, GAME)
    write("world.json", "{}")
    Path("out").mkdir()
    Path("tmp").mkdir()
    exec(GAME, module := {})
    for name, inputs in (("a.reel", []), ("b.reel", [1])):
        with tickreel.record(module["Game"], name, seed=1) as run:
            for number in range(9):
                run.step(inputs * (number == 5))


def variables(trouble, when="step"):
    timeout = "0.5" if trouble == "hang" else ""  # so that a busy machine changes no outcome
    scratch = str(Path("tmp").absolute())
    return {"TROUBLE": trouble, "WHEN": when, "TICKREEL_TIMEOUT": timeout, "TMPDIR": scratch}


@pytest.mark.parametrize(("when", "command"), COMMANDS)
def test_a_command_exits_with_2_and_leaves_nothing(when, command):
    option = "--operator" if command.startswith("record") else "--program"
    arguments = *command.split(), option, "game.py"
    running = {trouble: start(*arguments, env=variables(trouble, when)) for trouble in WORDS}
    for trouble, process in running.items():
        done = finish(process)
        said = done.stdout + done.stderr
        assert (done.returncode, "interrupted" in said, WORDS[trouble] in said) == (
            2,
            True,
            True,
        ), said
    assert [*Path("out").iterdir(), *Path("tmp").iterdir()] == []


@pytest.mark.parametrize("trouble", WORDS)
def test_a_worker_of_a_cluster_answers_interrupted(trouble, monkeypatch):
    for name, value in variables(trouble).items():
        monkeypatch.setenv(name, value)
    monkeypatch.delenv("TICKREEL_TIMEOUT")
    options = VerifyOptions(["game.py"], timeout=0.5 if trouble == "hang" else None)
    caller = Caller(Path.cwd(), options, fingerprints={}, variables={}, packages={})
    report = verify_for(caller, "a.reel", Path("a.reel").read_bytes(), "tmp").outcome
    assert (report.verdict, WORDS[trouble] in report.message) == ("interrupted", True)
    assert list(Path("tmp").iterdir()) == []


def test_pytest_fails_the_reel_and_goes_on(write):
    Path("a.reel").rename("out/a.reel")
    write("pytest.ini", "[pytest]\ntickreel_reels = out\ntickreel_programs = game.py")
    changes = [variables(trouble) for trouble in WORDS] + [variables("none", "never")]
    write(
        "conftest.py",
        f"import os\nchanges = iter({changes})\n"
        "def pytest_runtest_setup(): os.environ.update(next(changes))",
    )
    for number in range(4):
        Path(f"out/copy{number}.reel").write_bytes(Path("out/a.reel").read_bytes())
    command = [sys.executable, "-m", "pytest", "-p", "tickreel", "--assert=plain", "-rN", "out"]
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    said = subprocess.run(command, env=env, capture_output=True, text=True).stdout
    assert ("4 failed, 1 passed" in said, said.count("\ninterrupted")) == (True, 4), said
    assert all(words in said for words in WORDS.values())


def test_a_long_run_is_no_hang_while_its_ticks_go_on(write):
    write("game.py", GAME.replace("self.x += 1", "__import__('time').sleep(0.25); self.x += 1"))
    command = "state", "a.reel", "--tick", 8, "--program", "game.py"
    done = finish(start(*command, env={"TICKREEL_TIMEOUT": "1.5"}))
    assert (done.returncode, done.stdout) == (0, "8\n")
