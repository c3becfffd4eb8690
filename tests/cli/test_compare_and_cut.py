"""The `compare` and `cut` commands. What they decide is tested with the library."""

import json
from pathlib import Path

import pytest
from shell import GAME, refusal, run

import tickreel

GAME_WITH_RULES = """
import os

print("loading")
os.chdir(os.path.dirname(__file__))


class Game:
    total = 0

    def step(self, tick):
        import rules

        self.total = rules.total(tick.number)

    def snapshot(self):
        return {"total": self.total}
"""


def test_equal_reels_exit_with_0(record):
    done = run("compare", record("a.reel"), record("b/a.reel"))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.splitlines()[0] == "= equal  first a.reel and second a.reel"


def test_the_text_shows_values_and_a_report_does_not(record):
    reels = record("a.reel"), record("b.reel", key="<secret>")
    done = run("compare", *reels, "--report", "out.html")
    assert (done.returncode, done.stdout.splitlines()[0]) == (
        1,
        "≠ different  a.reel and b.reel  at tick 0",
    )
    assert "  total at tick 0\n    a.reel  0\n    b.reel  (absent)\n" in done.stdout
    page = Path("out.html").read_text(encoding="utf-8")
    assert ("At tick 0" in page, "secret" in page) == (True, False)

    run("compare", *reels, "--report", "out.html", "--details", "--replace")
    assert "&lt;secret&gt;" in Path("out.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("details", [False, True])
def test_the_json_is_the_librarys(record, details):
    reels = record("a.reel"), record("b.reel", key="secret")
    done = run("compare", *reels, "--json", "--report", "out.json", *["--details"] * details)
    expected = tickreel.compare(*reels, details=details).to_dict()
    assert json.loads(done.stdout) == json.loads(Path("out.json").read_text()) == expected
    assert (done.returncode, "secret" in done.stdout) == (1, details)


def test_each_version_keeps_its_own_modules(record, write):
    for folder, total in [("old", "number"), ("new", "min(number, 12)")]:
        write(f"{folder}/game.py", GAME_WITH_RULES)
        write(f"{folder}/rules.py", f"def total(number):\n    return {total}\n")
    versions = "--program", "new/game.py", "--against", "old/game.py"
    done = run(
        "compare", record("a.reel"), *versions, "--json", "--details", "--report", "out.json"
    )
    field = {"path": "total", "tick": 13, "recorded": 13, "replayed": 12}
    assert (done.returncode, json.loads(done.stdout)["divergence"]["fields"]) == (1, [field])
    assert Path("out.json").exists()


def test_a_missing_reel_is_named_in_the_comparison(record):
    done = run("compare", record("a.reel"), "gone.reel", "--json")
    assert (done.returncode, json.loads(done.stdout)["message"][:10]) == (2, "gone.reel:")


def test_a_cut_verifies_by_itself(record):
    done = run("cut", record("a.reel"), "--to", 2, "-o", "short.reel", *GAME)
    assert (done.returncode, done.stdout[:31]) == (0, "Wrote short.reel: ticks 0 to 2,")
    Path("a.reel").unlink()
    assert run("verify", "short.reel", *GAME).stdout.endswith("1 job pending\n")


def test_a_cut_of_ticks_that_diverge_exits_with_1(record):
    done = run("cut", record("a.reel", trouble="cheat"), "-o", "short.reel", *GAME)
    assert (done.returncode, "at tick 7" in done.stderr) == (1, True)
    assert not Path("short.reel").exists()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("compare a.reel", "Name two reels, or one reel with"),
        ("compare a.reel --against dice.py", "needs one --program"),
        ("compare a.reel --program dice.py --against dice.py", "name the same program"),
        ("cut gone.reel -o b.reel", "gone.reel: There is no such file"),
        ("cut a.reel -o dice.py", "dice.py exists; choose another name or add --replace."),
    ],
)
def test_a_mistake_gives_one_message(record, command, message):
    record("a.reel")
    assert message in refusal(run(*command.split()))
