"""The command with which a divergence's message ends."""

import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from forgery import HEADER, forged
from shell import reports, run

import tickreel
from tickreel.backend.conclusion import conclusion
from tickreel.programs.loading import load_program

SOURCE = """
class Mine:
    def __init__(self):
        self.depth, self.gold = 0, 100

    def step(self, tick):
        self.depth += 1
        self.gold += 5 * (tick.number == 3)
"""
RULE = "5 *", "6 *"


@pytest.fixture(autouse=True)
def _own_modules(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    sys.modules.pop("mine", None)


def load(source):
    Path("mine.py").write_text(source)
    sys.modules.pop("mine", None)
    return load_program("mine.py:Mine").definition


def record(source=SOURCE, name="a.reel"):
    with tickreel.record(load(source), name) as live:
        for _ in range(9):
            live.step()


def verify(source, name="a.reel"):
    return tickreel.verify(name, programs=[load(source)])


def command(source, name="a.reel"):
    return verify(source, name).message.rpartition("run: ")[2]


def commit(source):
    def git(*arguments):
        names = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        return subprocess.check_output(["git", *names, *arguments], text=True).strip()

    Path("mine.py").write_text(source)
    git("init", "-q")
    git("add", "mine.py")
    git("commit", "-q", "-m", "Work")
    return git("rev-parse", "HEAD")[:12]


@pytest.mark.parametrize(
    ("source", "ending"),
    [
        (SOURCE.replace("gold", "coins"), ""),
        (SOURCE.replace("= 0, 100", "= 0, 100; self.lamp = True"), ""),
        (SOURCE.replace("depth, self.gold = 0, 100", "gold, self.depth = 100, 0"), ""),
        (SOURCE.replace("gold", "coins").replace("100", "101"), " --accept"),
        (SOURCE.replace(*RULE), " --accept"),
    ],
    ids=["renamed", "added", "reordered", "renamed and changed", "rule"],
)
def test_a_change_of_shape_needs_no_accepting(source, ending):
    snapshot = "    def snapshot(self):\n        return dict(vars(self))\n"
    record(SOURCE + snapshot)
    report = verify(source + snapshot)
    assert report.message.endswith(f"run: tickreel update a.reel{ending}")
    assert not any(word in report.to_json() for word in ("gold", "coins", "lamp", "depth"))
    assert "a.reel" not in conclusion(report).message


@pytest.mark.parametrize("request_", ["tick.request('look', VALUE)", "look(VALUE)"])
def test_a_request_needs_paying_for_only_if_more_than_its_shape_changed(request_):
    top = "import tickreel\n@tickreel.recorded\ndef look(where): return 1\n"
    source = f"{top}{SOURCE}        {request_}\n    jobs = [tickreel.Job('look')]\n"
    program = load(source.replace("VALUE", "{'x': 7}"))
    with tickreel.record(program, "a.reel", executors={"look": len}) as live:
        live.step()
    assert command(source.replace("VALUE", "{'across': 7}")) == "tickreel update a.reel"
    assert "with answers_from" in verify(source.replace("VALUE", "{'x': 8}")).message


def test_a_new_crash_is_not_to_be_accepted():
    record()
    report = verify(SOURCE.replace("5 *", "1 //"))
    assert (report.reason, "tickreel update" in report.message) == ("crash", False)


def test_a_cut_that_restores_a_renamed_field_is_to_be_updated():
    source = f"""{SOURCE}
    def snapshot(self):
        return {{"depth": self.depth, "gold": self.gold}}

    def restore(self, state):
        self.depth, self.gold = state["depth"], state["gold"]
"""
    with tickreel.Run(load(source)) as live:
        live.step()
        live.start_recording("a.reel")
        live.step()
    renamed = source.replace("gold", "coins")
    assert command(renamed) == "tickreel update a.reel"
    assert tickreel.update("a.reel", programs=[load(renamed)]).outcome == "updated"


def test_with_the_same_source_nothing_is_to_be_accepted(monkeypatch):
    source = SOURCE.replace("5 *", "len(__import__('os').getenv('LUCK', '')) *")
    record(source)
    monkeypatch.setenv("LUCK", "x")
    message = verify(source).message
    assert ("tickreel doctor" in message, "tickreel update" in message) == (True, False)


def test_the_commit_is_one_that_has_the_recorded_source():
    first = commit(SOURCE)
    record()
    record(edited := SOURCE.replace("100", "200"), "edited.reel")
    assert command(SOURCE.replace(*RULE)) == f"tickreel compare a.reel --against-commit {first}"
    assert command(edited.replace(*RULE), "edited.reel") == "tickreel update edited.reel --accept"

    second = commit(edited)
    commit(edited.replace(*RULE))
    assert command(edited.replace(*RULE), "edited.reel").endswith(f"--against-commit {second}")


@pytest.mark.parametrize("named", ["--output=taken", "abcdef123456; touch taken"])
def test_a_commit_from_the_reel_reaches_neither_git_nor_the_command(named):
    first = commit(SOURCE)
    record()
    with forged(Path("a.reel")) as frames:
        frames.first(HEADER)["commit"] = named
    assert command(SOURCE.replace(*RULE)) == f"tickreel compare a.reel --against-commit {first}"
    assert not Path("taken").exists()


def test_the_terminal_gives_the_command_as_it_can_be_pasted():
    Path("-all").mkdir()
    hostile = "-all/it's $(touch taken) `id`.reel"
    for name in (hostile, "-all/two\nlines.reel"):
        record(name=name)
    load(SOURCE.replace(*RULE))
    arguments = "--program", "mine.py:Mine", "--", "-all"
    lines = run("verify", *arguments).stdout.splitlines()
    assert [shlex.split(line) for line in lines if line.startswith("    tickreel ")] == [
        ["tickreel", "update", reel, "--program", "mine.py:Mine", "--accept"]
        for reel in (f"./{hostile}", "REEL")
    ]
    assert "-all" not in str(reports(run("verify", "--json", *arguments)))
