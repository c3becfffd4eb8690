"""`tickreel run`, `tickreel.capture`, and how a reel finds its app."""

import json
import os
import signal
import subprocess
from pathlib import Path

import msgpack
import pytest
import shell
from forgery import HEADER, TICKS, forged
from plain_apps import diverged, edit, plant, python, record, verified, verify, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments):
    return shell.run("run", *arguments, stdin=subprocess.DEVNULL)


def test_the_app_gets_its_arguments_and_no_reel_is_lost():
    write("import random, sys; print(sys.argv[1:], __name__, random.random())")
    first = run("--seed", "5", "game.py", "-h", "-o", "x", "--", "--help")
    assert first.stdout.startswith("['-h', '-o', 'x', '--', '--help'] __main__ 0.6229")
    kept = Path("game.reel").read_bytes()
    assert "0.6229" not in run("game.py").stdout
    assert "game.reel" in shell.refusal(run("-o", "game.reel", "game.py"))
    assert Path("game.reel").read_bytes() == kept
    verified(), verified("game-2.reel")
    assert run("--replace", "game.py").returncode == 0
    assert Path("game.reel").read_bytes() != kept
    assert sorted(os.listdir()) == ["game-2.reel", "game.py", "game.reel"]  # noqa: PTH208
    assert "no file missing.py" in shell.refusal(shell.run("run", "missing.py"))


def test_a_package_runs_as_a_module_and_is_never_run_by_an_import():
    write("", "cave/__init__.py")
    write("DEPTH = 3", "cave/rules.py")
    write(
        """
        from . import rules
        open("ran", "a").write("x")
        while True:
            print(rules.DEPTH, __package__, input("Dig or climb? "))
        """,
        "cave/__main__.py",
    )
    assert run("--bot", "--ticks", "20", "-m", "cave").returncode == 0
    for program in ("cave", "cave/__main__.py", "cave/"):
        [report] = shell.reports(shell.run("verify", "cave.reel", "--program", program, "--json"))
        assert (report["verdict"], report["ticks"]) == ("verified", 20)
    edit("3", "4", "cave/rules.py")
    done = shell.run("verify", "cave.reel", "--program", "cave", "--json")
    assert (done.returncode, json.loads(done.stdout)["changed_files"]) == (1, ["cave/rules.py"])
    assert not Path("ran").exists()


def test_an_app_is_not_imported_for_the_reel_of_a_class():
    write("""
        import tickreel
        class Counter:
            def __init__(self): self.n = 0
            def step(self): self.n += 1
        if __name__ == "__main__":
            with tickreel.record(Counter, "class.reel") as run:
                run.step()
    """, "counter.py")  # fmt: skip
    assert python("counter.py").returncode == 0
    record("open('ran', 'a').write('x'); print(1)")
    programs = "--program", "game.py", "--program", "counter.py"
    done = shell.run("verify", "class.reel", "game.reel", *programs, "--json")
    assert [each["verdict"] for each in shell.reports(done)] == ["verified"] * 2
    assert shell.run("verify", "class.reel", "--program", "game.py").returncode != 0
    Path("bad.reel").write_bytes(b"no reel")
    assert shell.run("verify", "bad.reel", "--program", "game.py").returncode != 0
    assert Path("ran").read_text() == "x"


def test_studio_opens_beside_the_app_and_stays_until_it_is_stopped():
    write("print(input()); raise SystemExit(3)")
    process = shell.start(
        "run", "--studio", "game.py", env={"BROWSER": "true"}, stdin=subprocess.PIPE
    )
    try:
        assert process.stderr.readline().startswith("The studio is at http://")
        print("played", file=process.stdin, flush=True)
        assert any("Ctrl+C" in line for line in process.stderr)
        assert process.poll() is None
    finally:
        process.send_signal(signal.SIGINT)
        done = shell.finish(process)
    assert (done.returncode, done.stdout) == (3, "played\n")
    verified()


def test_ignore_picture_excuses_only_the_screen():
    source = """
        import pygame
        pygame.display.set_mode((8, 8)).fill("red")
        pygame.display.flip()
        print("score", 1)
    """
    record(source, bot=True)
    check = "verify", "game.reel", "--program", "game.py", "--ignore-picture"
    edit("red", "blue")
    assert verify().reason == "picture"
    assert shell.run(*check).returncode == 0
    edit("1)", "2)")
    assert shell.run(*check).returncode == 1


SHIPPED = """
    import random, sys, tickreel

    def main():
        print(random.random(), sorted({"a", "b", "c"}))
        tickreel.tick()
        print(1 / int(input()))

    print("A title, before the capture")
    with tickreel.capture(sys.argv[1]):
        main()
    with tickreel.capture("second.reel") as path:
        print(path, random.random())
    heavy = "typer", "rich", "tickreel.cli", "tickreel.native", "tickreel.backend"
    assert not any(name in sys.modules for name in heavy) or path is None
"""


def test_capture_records_a_crash_and_lets_it_through():
    write(SHIPPED)
    done = python("game.py", "game.reel", typed="0\n")
    assert done.returncode == 1
    assert f"The crash is recorded in {Path.cwd()}/game.reel" in done.stderr
    assert verified().crash.type == "ZeroDivisionError"
    edit("sorted(", "len(")
    assert "hash seed" not in diverged()
    edit('print("A title, before the capture")', "1 / 0")
    assert "ZeroDivisionError before capture()" in diverged()


def test_capture_twice_in_a_process_gives_two_reels():
    write(SHIPPED)
    write("an older one", "second.reel")
    done = python("game.py", "game.reel", typed="1\n")
    assert done.returncode == 0, done.stderr
    assert verified().ticks == 3
    edit("int(input())", "int(input() or 1)")  # the first block gets no input then
    assert verified("second-2.reel").ticks == 1


def test_a_capture_that_comes_too_late_names_the_limit():
    source = """
        import pygame, tickreel
        pygame.display.set_mode((8, 8))
        for _ in range(2000):
            pygame.display.flip()
        with tickreel.capture("game.reel"):
            print("playing")
    """
    write(source)
    python("game.py", env={"SDL_VIDEODRIVER": "dummy"})
    verified()
    edit("2000", "2001")
    report = verify()
    assert (report.verdict, "over 2,000 frames" in report.message) == ("unsupported", True)


def test_capture_never_takes_the_game_down():
    write(SHIPPED)
    done = python("game.py", "no/such/folder/game.reel", typed="4\n")
    assert (done.returncode, "0.25" in done.stdout) == (0, True)
    assert "Nothing is recorded" in done.stderr


def test_under_tickreel_run_capture_adds_no_reel():
    record(SHIPPED, "inner.reel", typed="1\n")
    assert [path.name for path in Path().glob("*.reel")] == ["game.reel"]
    verified()


def test_an_unpinned_hash_seed_is_named():
    write("import tickreel\nwith tickreel.capture('game.reel', replace=True): print(hash('a'))")
    python("game.py", env={"PYTHONHASHSEED": "random"})
    assert "hash seed of the captured run was not pinned" in diverged()
    python("game.py", env={"PYTHONHASHSEED": "7"})
    verified()


def test_a_malformed_reel_gives_a_verdict():
    record(
        """
        import os, shutil, time, uuid
        print(time.time(), time.localtime(), os.listdir())
        print(os.path.getmtime("game.py"), uuid.uuid1())
        print(input(), shutil.get_terminal_size())
        """,
        typed="a\n",
    )
    sound = Path("game.reel").read_bytes()

    def verdict_with(kind, field, *values):
        Path("game.reel").write_bytes(sound)
        with forged(Path("game.reel")) as frames:
            frames.first(kind)[field] = b"".join(map(msgpack.packb, values))
        return verify().verdict

    assert verdict_with(TICKS, "readings", {}, {}) == "diverged"
    for readings in [
        5,
        {"time": 5},
        {"time": ["x"]},
        {"time": {0: 1}},
        {"time": [2**63]},
        {"zone": [1]},
        {"zone": {0: None}},
        {"zone": {"x": 1, 0: 2}},
        {"listing": {0: [1, 2]}},
        {"uuid": {0: "x"}},
    ]:
        assert verdict_with(TICKS, "readings", readings, {}) in ("damaged", "diverged"), readings
    for inputs in [[5], [{}], [{"line": "a", "reading": []}], {"line": "a"}]:
        assert verdict_with(TICKS, "inputs", [], inputs) in ("damaged", "diverged"), inputs
    for config in [[], {"arguments": [1]}, {"hash_seed": -1}, {"folder": 5}, {"folder": "\0"}]:
        assert verdict_with(HEADER, "config", config) == "damaged", config
    Path("game.reel").write_bytes(sound)
    plant({"app/x": 5})
    assert verify().verdict == "damaged"
