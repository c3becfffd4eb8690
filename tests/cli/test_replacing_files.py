"""A command that cannot write its file leaves the one that was there."""

import resource
from pathlib import Path

import dice
import pytest
from shell import GAME, refusal, run

import tickreel


def on_a_full_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.mark.parametrize(
    "command",
    [
        ("verify", "a.reel", "--report", "old.html"),
        ("compare", "a.reel", "a.reel", "--report", "old.json"),
        ("cut", "a.reel", "-o", "old.reel"),
        ("export", "a.reel", "-o", "old.jsonl"),
    ],
    ids=lambda command: command[0],
)
def test_a_full_disk_leaves_the_old_file(record, write, command):
    record("a.reel")
    write(command[-1], "precious")
    before = set(Path().iterdir())
    options = {"preexec_fn": on_a_full_disk, "env": {"PYTHONDONTWRITEBYTECODE": "1"}}
    done = run(*command, *GAME, "--replace", **options)
    assert (done.returncode, "Cannot write" in done.stderr) == (2, True), done.stderr
    assert (Path(command[-1]).read_text(), set(Path().iterdir())) == ("precious", before)


def test_a_full_disk_leaves_the_old_site(write):
    write("public/index.html", "precious")

    def with_room_for_small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, 10**6))

    assert run("site", "public", "--replace", preexec_fn=with_room_for_small_files).returncode == 2
    assert [file.read_text() for file in Path("public").iterdir()] == ["precious"]


def test_a_reel_that_is_being_recorded_is_not_replaced():
    with tickreel.record(dice.Dice, "a.reel"):
        done = run("record", "garden", "-o", "a.reel", "--replace")
    assert "Another run is recording" in refusal(done)
