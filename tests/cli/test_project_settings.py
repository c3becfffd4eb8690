import gzip
import os
from pathlib import Path

import pytest
from shell import refusal, reports, run

from tickreel import UsageError
from tickreel.native.settings import project_programs

BROKEN = "class Other:\n    def step(self): ...\nraise SystemExit('imported')\n"
APP = "from dice import Dice\nraise SystemExit('imported')\n"


@pytest.fixture
def name_programs(write):
    def write_settings(*specs, file="pyproject.toml"):
        write(file, f"[tool.tickreel]\nprograms = {list(specs)}\n")

    return write_settings


@pytest.mark.parametrize("spec", ["dice.py:Dice", "dice:Dice"])
def test_a_command_loads_only_the_needed_program_from_any_folder(
    record, write, name_programs, spec
):
    reel = record("reels/run.reel")
    Path("reels/sent.reel.gz").write_bytes(gzip.compress(reel.read_bytes()))
    write("other.py", BROKEN)
    write("play.py", APP)
    name_programs("other.py:Other", "play.py", spec)
    found = reports(run("verify", ".", "--json", cwd="reels"))
    assert [(each["file"], each["verdict"]) for each in found] == [
        ("run.reel", "verified"),
        ("sent.reel.gz", "verified"),
    ]
    write("old/dice.py", Path("dice.py").read_text())
    assert run("compare", reel, "--against", "old/dice.py:Dice").returncode == 0
    assert "imported" in run("verify", reel, "--program", "other.py:Other").stderr


def test_a_file_beside_the_reel_selects_no_code(record, write, name_programs):
    reel = record("download/run.reel")
    write("download/other.py", BROKEN)
    name_programs("other.py:Other", file="download/pyproject.toml")
    assert "is not installed; add it with --program" in refusal(run("state", reel))


def test_the_search_ends_at_the_repository(folder, write, name_programs):
    name_programs("dice.py")
    write("inner/pyproject.toml", "[project]\nname = 'inner'")
    assert project_programs(folder / "inner") == ["../dice.py"]
    write("inner/.git")
    assert project_programs(folder / "inner") == []


def test_a_name_that_no_file_can_have_is_left_to_the_loader(folder, write, name_programs):
    name_programs("x" * 300)
    write("inner/notes.txt")
    assert project_programs(folder / "inner") == ["x" * 300]


def test_a_strangers_file_in_a_shared_folder_is_passed_over(folder, name_programs, monkeypatch):
    name_programs("dice.py")
    write_by_anyone = 0o1777
    folder.chmod(write_by_anyone)
    assert project_programs(folder) == ["dice.py"]
    monkeypatch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
    assert project_programs(folder) == []


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[tool.tickreel]\nprogram = 'dice.py'", "no setting 'program'"),
        ("[tool.tickrel]\nprograms = ['dice.py']", "has [tool.tickrel]"),
        ("[tickreel]\nprograms = ['dice.py']", "has [tickreel]"),
        ("[tool.tickreel]\nprograms = [3]", "a list of names"),
        ("[tool.tickreel]\nprograms = ['dise.py:Dice']", "'dise.py:Dice'"),
        ("[tool.tickreel]\nprograms = [dice.py]", "line 2"),
        pytest.param("[tool.tickreel]\nprograms = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("[tool.tickreel]\nprograms = " + "9" * 5000, "not valid TOML", id="long"),
    ],
)
def test_a_mistake_is_named(folder, write, text, named):
    write("pyproject.toml", text)
    with pytest.raises(UsageError) as raised:
        project_programs(folder)
    assert named in str(raised.value)
    assert "pyproject.toml" in str(raised.value)
