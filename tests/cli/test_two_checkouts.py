"""`compare --against`: each version has its own modules and data."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from shell import run

GAME = """
import importlib, os, sys
from pathlib import Path
{top}

class Game:
    speed = 0

    def step(self, tick):
        self.speed = {speed}

    def snapshot(self):
        return {{"speed": self.speed}}
"""
READ = "int(Path('speed.txt').read_text())"


@pytest.fixture
def compare(record, write):
    """The old checkout's speed is 1 and the new one's 2, wherever a program looks for it."""
    reel = record("a.reel").absolute()

    def compare_checkouts(
        speed, top="", *, game="game.py", cwd="new", old="old", spec=None, env=None
    ):
        for checkout, value in [(old, 1), ("new", 2)]:
            write(f"{checkout}/{game}", GAME.format(top=top, speed=speed))
            write(f"{checkout}/lib/rules.py", f"SPEED = {value}")
            write(f"{checkout}/speed.txt", str(value))
        new, old = (os.path.relpath(f"{checkout}/{game}", cwd) for checkout in ("new", old))
        versions = "--program", spec or new, "--against", old
        return run("compare", reel, *versions, "--json", "--details", cwd=cwd, env=env)

    return compare_checkouts


def speeds(done):
    assert done.returncode == 1, done.stdout + done.stderr
    [field] = json.loads(done.stdout)["divergence"]["fields"]
    return field["recorded"], field["replayed"]


@pytest.mark.parametrize(
    ("game", "top", "speed"),
    [
        ("game.py", "", "importlib.import_module('lib.rules').SPEED"),
        ("src/game.py", "sys.path.insert(0, str(Path(__file__).parents[1] / 'lib'))", ""),
        ("lib/game.py", "from lib import rules", "rules.SPEED"),
    ],
)
def test_no_module_is_shared(compare, game, top, speed):
    assert speeds(compare(speed or "__import__('rules').SPEED", top, game=game)) == (1, 2)


def test_a_search_path_into_one_checkout_leads_the_other_into_its_own(compare):
    search_path = os.pathsep.join([str(Path("new/lib").absolute()), os.getenv("PYTHONPATH", "")])
    done = compare("rules.SPEED", "import rules", env={"PYTHONPATH": search_path})
    assert speeds(done) == (1, 2)


@pytest.mark.parametrize(
    "layout",
    [
        {"cwd": "new"},
        {"cwd": "old", "game": "src/game.py"},
        {"cwd": "."},
        {"cwd": ".", "game": "src/game.py"},
        {"cwd": "new", "old": "new/before"},
        {"cwd": "new", "spec": "game:Game"},
    ],
    ids=str,
)
def test_each_version_reads_its_own_data(compare, write, layout):
    write("speed.txt", "3")
    assert speeds(compare(READ, **layout)) == (1, 2)


@pytest.mark.parametrize("top", ["", "Path('map.txt').read_text()"], ids=["step", "import"])
def test_data_that_only_the_working_folder_has_serves_both(compare, write, top):
    write("map.txt", "town")
    done = compare("Path('map.txt').read_text()", top, cwd=".")
    assert (done.returncode, json.loads(done.stdout)["ticks_compared"]) == (0, 20)


@pytest.mark.parametrize(
    ("top", "speed", "own"),
    [
        ("os.chdir('../new')", READ, "old/speed.txt"),
        ("sys.path.insert(0, '../new/lib'); import rules", "rules.SPEED", "old/lib/rules.py"),
        ("Path('untracked.txt').read_text()", READ, "old/speed.txt"),
    ],
)
def test_a_version_that_reads_the_others_file_is_not_equal(compare, write, top, speed, own):
    write("new/untracked.txt")
    found = json.loads(compare(speed, top).stdout)
    assert found["verdict"] == "incomplete"
    assert f"not its own {Path(own).absolute()}," in found["message"]


def test_a_version_whose_process_dies_gives_one_message(compare):
    done = compare("os._exit(7) if tick.number == 3 else 0")
    found = json.loads(done.stdout)
    assert (done.returncode, found["verdict"]) == (2, "interrupted")
    assert "died with exit code 7 in the old version, after tick 2;" in found["message"]


def test_python_m_takes_no_module_from_the_working_folder(record, write):
    write("rules.py", "SPEED = 1")
    write("other/game.py", GAME.format(top="import rules", speed="rules.SPEED"))
    arguments = "verify", record("a.reel"), "--program", "other/game.py"
    done = subprocess.run([sys.executable, "-m", "tickreel", *arguments], capture_output=True)
    assert (done.returncode, b"No module named 'rules'" in done.stderr) == (2, True)
