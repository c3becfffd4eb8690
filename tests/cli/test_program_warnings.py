"""A program that was given and will not run is never passed over in silence."""

import json
from pathlib import Path

import pytest
from shell import GAME, run

TWINS = ("--program", "edited.py:Dice", *GAME)


@pytest.fixture(autouse=True)
def edited(write):
    write("edited.py", Path("dice.py").read_text() + "# edited\n")


def warnings_of(done):
    assert done.returncode == 0, done.stderr
    return [line for line in done.stderr.splitlines() if not line.startswith("Packed")]


@pytest.mark.parametrize(
    "command", ["verify a.reel b.reel", "state a.reel", "cut a.reel -o c.reel"]
)
def test_of_two_with_one_name_and_revision_the_one_that_ran_is_named_once(record, command):
    record("a.reel"), record("b.reel")
    [warning] = warnings_of(run(*command.split(), *TWINS))
    assert warning.startswith(f"Warning: {Path('edited.py').absolute()}:Dice and ")
    assert f"only {Path('dice.py').absolute()}:Dice runs, as it has the recorded source" in warning


def test_the_doctor_notes_which_one_ran(record):
    done = run("doctor", record("a.reel"), *TWINS, "--json")
    assert ("dice.py:Dice runs" in json.loads(done.stdout)["notes"][0], done.stderr) == (True, "")


def test_a_site_says_which_one_its_reels_will_run():
    [warning] = warnings_of(run("site", "public", *TWINS))
    assert f"its source, or else {Path('edited.py').absolute()}:Dice." in warning


@pytest.mark.parametrize(
    ("attribute", "flags", "unused"),
    [
        ("name = 'farm'", [], "'1' of 'farm'"),
        ("revision = '2'", [], "'2' of 'Dice'"),
        ("revision = '2'", ["--any-revision"], None),
    ],
)
def test_compare_tells_of_a_program_of_neither_reel(record, write, attribute, flags, unused):
    write("other.py", f"import dice\nclass Other(dice.Dice):\n    name = 'Dice'\n    {attribute}\n")
    reels = record("a.reel"), record("b.reel")
    found = warnings_of(run("compare", *reels, "--program", "other.py:Other", *flags))
    warning = f"Warning: Revision {unused} is not used; the reels are of revision '1' of 'Dice'."
    assert found == ([warning] if unused else [])


@pytest.mark.parametrize("command", ["site public", "export a.reel -o a.html"])
def test_a_module_that_the_browser_will_lack_is_named(record, write, command):
    record("a.reel")
    write("lib/scores.py")
    imports = "import sys, msgspec\nsys.path.append('lib')\nimport scores"
    write("game.py", f"{imports}\nfrom dice import Dice as D\nclass Dice(D): pass")
    arguments = [*command.split(), "--program", "game.py:Dice", "--replace"]
    [warning] = warnings_of(run(*arguments))
    assert warning.startswith("Warning: Replay imports scores, which no installed package holds")
    assert warnings_of(run(*arguments, "--data", "lib")) == []
