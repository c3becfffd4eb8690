"""`tickreel studio DIR` and `tickreel site --reels`."""

import json
import os
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

import pytest
from served import get, studio
from shell import GAME, refusal, run

import tickreel


class Holder:
    def __init__(self, text):
        self.text = text

    def step(self):
        pass


def listed(listing):
    return {reel["name"]: reel for reel in json.loads(listing)["reels"]}


def test_the_studio_serves_a_folders_reels_as_they_are_now(record, write):
    good = record("runs/a/run #1.reel")
    for odd in (b"runs/\xe8.reel", b"runs/\xe9.reel"):
        Path(os.fsdecode(odd)).write_bytes(odd)
    write("runs/notes.txt", "private")
    with studio("runs", *GAME, "--no-open") as url:
        assert b'name="tickreel-library"' in get(url, "/")[2]
        before = listed(get(url, "/reels/library.json")[2])
        assert list(before) == ["a/run #1.reel", "?.reel", "(2) ?.reel"]
        assert before["a/run #1.reel"]["ticks"] == 20
        assert get(url, quote("/reels/a/run #1.reel"))[2] == good.read_bytes()
        assert get(url, quote("/reels/(2) ?.reel"))[2] == b"runs/\xe9.reel"
        assert get(url, "/reels/notes.txt")[0] == 404

        good.rename("runs/new.reel")
        Path(os.fsdecode(b"runs/\xe8.reel")).write_bytes(b"another recording")
        after = listed(get(url, "/reels/library.json")[2])
        assert list(after) == ["new.reel", "?.reel", "(2) ?.reel"]
        assert after["?.reel"]["stamp"] != before["?.reel"]["stamp"]
        assert get(url, quote("/reels/a/run #1.reel"))[0] == 404


def test_a_site_publishes_only_what_was_checked_and_takes_it_back(record, damage, write):
    good = record("runs/deep/good.reel")
    with ZipFile("runs/bug.zip", "w") as archive:
        archive.write(good, "bug.reel")
        archive.writestr("diary.txt", "private")
    Path("runs/torn.reel").write_bytes(good.read_bytes()[:20] + bytes(200))
    done = run("site", "runs/out", "--reels", "runs")
    assert "Left out 1 file that cannot be checked for credentials: torn.reel" in done.stderr
    reels = Path("runs/out/reels")
    assert list(listed((reels / "library.json").read_bytes())) == ["bug.zip", "deep/good.reel"]
    assert (reels / "bug.zip").read_bytes() == good.read_bytes()
    assert not (reels / "torn.reel").exists()

    Path("runs/bug.zip").unlink()
    own = record(reels / "own.reel")
    run("site", "runs/out", "--reels", "runs", "--replace")
    assert list(listed((reels / "library.json").read_bytes())) == ["deep/good.reel"]
    assert (own.exists(), (reels / "bug.zip").exists()) == (True, False)


def test_one_reel_is_published_without_those_beside_it(record):
    record("runs/private.reel")
    run("site", "out", "--reels", record("runs/good.reel"))
    assert {each.name for each in Path("out/reels").iterdir()} == {"good.reel", "library.json"}
    assert list(listed(Path("out/reels/library.json").read_bytes())) == ["good.reel"]


def test_a_reel_with_a_credential_stops_the_site(record, monkeypatch):
    record("runs/good.reel")
    key = "k3y-0f-the-h0use-9a8b7c6d5e4f"
    with tickreel.record(Holder, "runs/leak.reel", config={"text": key}) as recording:
        recording.step()
    monkeypatch.setenv("HOUSE_API_KEY", key)
    assert "leak.reel holds" in refusal(run("site", "out", "--reels", "runs"))
    assert not Path("out").exists()


@pytest.mark.parametrize(
    ("out", "reels", "words"),
    [
        ("taken", "runs", "index.html exists"),
        ("out", "missing", "does not exist"),
        ("out", "taken", "holds no reel"),
        ("runs", "runs", "is within the site"),
    ],
)
def test_a_site_is_refused_before_anything_is_packed(record, write, out, reels, words):
    record("runs/good.reel")
    write("taken/index.html", "mine")
    assert words in refusal(run("site", out, "--reels", reels, "--program", "missing.py"))
    assert Path("taken/index.html").read_text() == "mine"
