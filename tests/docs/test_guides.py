"""The README and the guides, followed in a shell as a reader would."""

import os
import re
import subprocess
import sysconfig
from pathlib import Path

import pytest
from manual import blocks
from model_server import ModelServer


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONUTF8", "1")
    # Plugins that a reader need not have, and that take a second to load.
    monkeypatch.setenv("PYTEST_ADDOPTS", "-p no:hypothesispytest -p no:anyio -p no:xdist")


@pytest.fixture
def miner():
    script = Path("miner.py")
    script.write_text(*blocks("guides/first-reel.md", "python"), "utf-8")
    return script


def shell(command, code=0):
    done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == code, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def follow(page):
    return [shell(line) for block in blocks(page, "sh") for line in block.splitlines()]


def check_transcript(transcript, code=0):
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", transcript, re.MULTILINE)
    assert steps
    for command, shown in steps:
        assert shell(command, code) == shown


@pytest.mark.slow
def test_the_readme_records_and_verifies():
    record, verify, *_ = blocks("../README.md", "sh")[1].splitlines()
    shell(record.replace("run ", "run --bot --ticks 30 ", 1))
    assert "verified  aliens.reel  30 ticks" in shell(verify)


@pytest.mark.slow
def test_a_pygame_game():
    [source], script = blocks("guides/game.md", "python"), Path("catch.py")
    bot, verify, compare = re.findall(r"\$ (.*)", "".join(blocks("guides/game.md", "console")))
    script.write_text(source)
    shell(bot, code=1)
    verdict, state = follow("guides/game.md")
    assert "verified" in verdict
    assert "IndexError" in verdict
    assert '"caught": 2' in state

    Path("old").mkdir()
    Path("old/catch.py").write_text(source)
    script.write_text(source.replace("SPEED = 6", "SPEED = 7"))
    assert "diverged" in shell(verify, code=1)
    assert "main.basket.x" in shell(compare, code=1)


@pytest.mark.slow
def test_from_a_crash_to_a_passing_test(monkeypatch):
    page, script = "guides/crash.md", Path("dig.py")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "A")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "a@example.com")
    commands = iter(re.findall(r"\$ (.*)", "".join(blocks(page, "console"))))
    edits = iter(blocks(page, "diff"))

    def run(*codes):
        return [shell(next(commands), code) for code in codes]

    def edit():
        old, new = (line[1:] for line in next(edits).splitlines())
        assert old in script.read_text()
        script.write_text(script.read_text().replace(old, new))

    script.write_text(*blocks(page, "python"))
    shell("git init -q && git add dig.py && git commit -m Dig")
    _, verdict, _, shrunk = run(1, 0, 0, 0)
    assert "verified" in verdict
    assert re.findall(r"key='(\w+)'", shrunk) == ["space", "down", "down"]

    Path("pyproject.toml").write_text(*blocks(page, "toml"))
    assert "IndexError: pop from empty list" in run(1)[0]
    edit()
    assert "IndexError is no longer raised" in run(0, 0, 0)[0]

    edit()
    assert "  pytest --tickreel-update\n" in run(1, 0, 0, 0, 0)[0]
    fixed = shell("git rev-parse --short=12 fixed").strip()

    shell("git commit --allow-empty -m Before")
    edit()
    shell("git commit -am Stride && git commit --allow-empty -m After")
    failure, compared, found = run(1, 1, 0)
    assert f"compare reels/play.reel --program dig.py --against-commit {fixed}\n" in failure
    assert "main.x" in compared
    assert "Stride" in found.splitlines()[0]
    assert next(commands, None) is None


@pytest.mark.slow
def test_an_agent():
    [source], script = blocks("guides/agents.md", "python"), Path("story.py")
    record, verify, diverge, rerun = re.findall(
        r"\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks("guides/agents.md", "console"))
    )
    script.write_text(source)
    with ModelServer(delay=0) as server:
        key = " ".join(f"{name}={value}" for name, value in server.variables.items())
        shell(f"{key} {record[0]}")
        assert shell(verify[0]) == verify[1]
        script.write_text(source.replace("End it happily.", "End it sadly."))
        assert shell(diverge[0], code=1) == diverge[1]
        assert rerun[1].splitlines()[-1] in shell(f"{key} {rerun[0]} 2>&1")
    assert len(server.requests) == 4


def test_the_first_reel_prints_what_is_shown(miner):
    recording, state, divergence = blocks("guides/first-reel.md", "console")
    check_transcript(recording)
    check_transcript(state)
    miner.write_text(miner.read_text().replace("self.gold += 5", "self.gold += 10"))
    check_transcript(divergence, code=1)


def test_reels_as_tests(miner):
    shell("python miner.py")
    Path("pyproject.toml").write_text(*blocks("guides/tests.md", "toml"))
    assert sum("1 passed" in printed for printed in follow("guides/tests.md")) == 3
    assert Path("junit.xml").exists()
    assert Path("reels/turn.reel").exists()


@pytest.mark.slow
def test_sharing(miner):
    shell("python miner.py")
    follow("guides/sharing.md")
    written = "miner.html watch-only.html public/index.html verdict.html tracks.csv records.jsonl"
    assert [name for name in written.split() if not Path(name).exists()] == []
