"""Links within a folder of reels or of data."""

from pathlib import Path

import pytest
from shell import GAME, refusal, reports, run, without_privileges

from tickreel.native.folders import own_files
from tickreel.native.verify import find_reels


@pytest.fixture
def link():
    def make_link(name, target):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).symlink_to(target)

    return make_link


def found(*paths):
    return [each.as_posix() for each in find_reels([Path(path) for path in paths])]


def test_a_reel_in_a_linked_folder_decides_the_exit_code(record, link):
    record("reels/good.reel")
    record("store/bad.reel", trouble="cheat")
    link("reels/more", "../store")
    done = run("verify", "reels", *GAME, "--json")
    assert [report["verdict"] for report in reports(done)] == ["verified", "diverged"]
    assert done.returncode == 1


def test_each_reel_comes_once_and_under_its_own_name(write, link):
    for name in ("reels/z/own.reel", "store/far.reel", "beside/up.reel"):
        write(name)
    link("reels/a", "z")
    link("reels/b.reel", "z/own.reel")
    link("reels/c", "../store")
    link("reels/d", "../store")
    link("store/back", "../reels")
    link("store/here", ".")
    assert found("reels") == found("reels", "store") == ["reels/c/far.reel", "reels/z/own.reel"]
    link("reels/up", "..")
    assert found("reels") == ["reels/c/far.reel", "reels/up/beside/up.reel", "reels/z/own.reel"]


@pytest.mark.parametrize(("name", "target"), [("v1.2", "gone"), ("a.reel", "gone"), ("me", "me")])
def test_a_broken_link_is_no_success(record, link, name, target):
    record("reels/good.reel")
    link(f"reels/{name}", target)
    done = run("verify", "reels", *GAME, "--json")
    verdicts = {report["file"]: report["verdict"] for report in reports(done)}
    assert (verdicts, done.returncode) == ({"good.reel": "verified", name: "unsupported"}, 2)


def test_a_linked_folder_that_cannot_be_read_is_no_success(record, link):
    record("reels/good.reel")
    record("locked/hidden.reel").parent.chmod(0o100)
    link("reels/more", "../locked")
    assert "more" in refusal(run("verify", "reels", *GAME, preexec_fn=without_privileges))


def test_data_has_each_of_its_names_and_nothing_from_further_up(write, link):
    for name in ("data/v2/level.json", "art/hero.png", "keys.txt"):
        write(name)
    link("data/current", "v2")
    link("data/art", "../art")
    link("data/project", "..")
    link("art/data", "../data")
    names = sorted(file.as_posix() for file in own_files(Path("data")))
    assert names == ["data/art/hero.png", "data/current/level.json", "data/v2/level.json"]
