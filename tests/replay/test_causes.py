"""What a reel knows of its files and packages, and what a divergence's message makes of it."""

import io
import json
import os
import pickle
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import pytest
from forgery import HEADER, forged
from games import Walker, record_walk, variant

import tickreel
from tickreel.programs.commit import commit_of
from tickreel.programs.loading import load_program
from tickreel.programs.reads import checksum
from tickreel.reel.reader import ReelFile
from tickreel.reel.survey import survey

GAME = """
import importlib, runpy
from pathlib import Path
import tickreel

HERE = Path(__file__).parent
{top}

class Game:
    def __init__(self):
        self.x = {start}

    def step(self, tick):
        if tick.number == 3:
            self.x += {step}

    def snapshot(self):
        return self.x

if __name__ == "__main__":
    open("notes.txt").close()
    with tickreel.record(Game, "run.reel") as run:
        for _ in range(5):
            run.step()
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    yield
    forget_modules()


def forget_modules():
    for name in ("game", "rules", "physics", "gravity"):
        sys.modules.pop(name, None)


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def load(top="", start="0", step="0"):
    write("game.py", GAME.format(top=top, start=start, step=step))
    return load_again()


def load_again():
    forget_modules()
    return load_program("game.py").definition


def record(program, path="run.reel", **options):
    with tickreel.record(program, path, **options) as run:
        for _ in range(5):
            run.step()


def verify():
    return tickreel.verify("run.reel", programs=[load_again()])


def recorded():
    with ReelFile("run.reel") as reel:
        return survey(reel).dependencies


def install(name, version, module, code, requires=""):
    folder = Path(f"../{Path.cwd().name}-packages").resolve()
    for old in folder.glob(f"{name}-*"):
        shutil.rmtree(old)
    write(folder / f"{module}.py", code)
    write(folder / f"{name}-{version}.dist-info/METADATA", f"Name: {name}\n{requires}\n")
    write(folder / f"{name}-{version}.dist-info/RECORD", f"{module}.py,,\n")
    sys.path.append(str(folder))


@pytest.mark.parametrize("when", ["top", "start", "step"])
@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("data/level.txt", "len((HERE / 'data/level.txt').read_text())"),
        ("level.txt", "len(open('level.txt', 'rb').close() or Path('level.txt').read_bytes())"),
        ("rules.py", "runpy.run_path('rules.py')['SPEED']"),
        ("rules.py", "importlib.import_module('rules').SPEED"),
    ],
)
def test_a_file_that_was_read_or_executed_is_named(when, name, use):
    write(name, "SPEED = 1")
    record(load(f"X = {use}", "X") if when == "top" else load(**{when: use}))
    assert (verify().verdict, verify().changed_files) == ("verified", [])

    write(name, "SPEED = 22")
    report = verify()
    assert (report.verdict, report.changed_files) == ("diverged", [name])
    assert f"; {name}, which the program uses, has changed" in report.message
    assert report.message.endswith("is meant, run: tickreel update run.reel --accept")


def test_a_file_is_named_when_the_program_can_no_longer_start():
    write("level.txt", "1")
    record(load(start="int(Path('level.txt').read_text())"))
    write("level.txt", "one")
    assert "level.txt, which the program uses, has changed" in verify().message


def test_a_file_counts_as_it_was_when_it_was_read():
    write("best.txt", "1")
    record(load(start="int(Path('best.txt').read_text())", step="Path('best.txt').write_text('7')"))
    assert verify().changed_files == ["best.txt"]


def test_the_source_file_that_changed_is_named():
    write("rules.py", "SPEED = 1")
    record(load("import rules", step="rules.SPEED"))
    write("rules.py", "SPEED = 2")
    assert "the program's source has changed in rules.py since" in verify().message


@pytest.mark.parametrize(
    "parts",
    [
        {"top": "import physics", "step": "physics.G"},
        {"step": "importlib.import_module('physics').G"},
    ],
)
def test_a_package_is_named_and_so_is_one_that_it_requires(parts):
    requires = "Requires-Dist: real-gravity>=1\nRequires-Dist: pytest; extra == 'test'"
    install("physics", "0.29", "physics", "from gravity import G", requires)
    install("real_gravity", "1.0", "gravity", "G = 9")
    record(load(**parts))
    install("real_gravity", "1.4", "gravity", "G = 10")
    report = verify()

    assert "recorded with real-gravity 1.0 and this replay has real-gravity 1.4" in report.message
    assert report.to_dict()["packages"] == [
        {"name": "physics", "recorded": "0.29", "replayed": "0.29"},
        {"name": "real-gravity", "recorded": "1.0", "replayed": "1.4"},
    ]


def test_a_change_that_does_no_harm_changes_no_verdict():
    install("physics", "1", "physics", "G = 9")
    record(load("import physics", step="physics.G"))
    install("physics", "2", "physics", "G = 9")
    report = verify()
    assert (report.verdict, [each.differs for each in report.packages]) == ("verified", [True])


@pytest.mark.slow
def test_a_change_to_a_library_under_a_room_reel_is_named():
    shutil.copytree(
        Path(tickreel.__file__).parent, "tickreel", ignore=shutil.ignore_patterns("_s*", "_host")
    )
    command = [sys.executable, "-m", "tickreel"]
    subprocess.run([*command, "record", "garden", "-o", "run.reel", "--ticks", "5"], check=True)
    for library in ("room/behavior", "chart", "script"):
        with Path(f"tickreel/{library}/__init__.py").open("a") as file:
            file.write("CHANGED = True\n")
    done = subprocess.run([*command, "verify", "run.reel", "--json"], capture_output=True)

    changed = json.loads(done.stdout)["changed_files"]
    assert changed == ["tickreel/chart/", "tickreel/room/", "tickreel/script/"]


def test_a_reel_that_lists_nothing_claims_nothing():
    write("level.txt", "1")
    record(load(start="int(Path('level.txt').read_text())"))
    with forged(Path("run.reel")) as frames:
        del frames.first(HEADER)["dependencies"]
    write("level.txt", "2")
    message = verify().message
    assert "no change was found in the program's own source, the platform or" in message
    assert "packages and files (not compared, as this reel does not list them: level.txt" in message


def test_only_what_the_program_reads_is_listed_and_no_folder_outside_it(tmp_path_factory):
    outside = tmp_path_factory.mktemp("private") / "level.txt"
    for name in (outside, "notes.txt", "api_key.txt", ".env", "asked.txt"):
        write(name, "1")
    reads = f"[Path(name).read_text() for name in ({str(outside)!r}, 'api_key.txt', '.env')]"
    load(start=reads, step="Path('out.txt').write_text('1') * []")
    subprocess.run([sys.executable, "game.py"], check=True)
    assert list(recorded().files) == ["level.txt"]

    write(".env", "2")
    assert "a change in .env and api_key.txt (not compared)" in verify().message


def test_what_an_executor_reads_is_not_listed():
    def step(self, tick):
        tick.request("ask")

    write("asked.txt", "1")
    program = variant(Walker, step=step, jobs=[tickreel.Job("ask")])
    executors = {"ask": lambda _: Path("asked.txt").read_text()}
    with tickreel.record(program, "run.reel", executors=executors) as run:
        run.step()
        run.wait()
    assert "asked.txt" not in recorded().files


def test_replay_opens_no_file_that_the_reel_names():
    write("other.txt", "1")
    record(load())
    with forged(Path("run.reel")) as frames:
        wrong = checksum("other.txt") + 1
        frames.first(HEADER)["dependencies"]["files"] = {"other.txt": wrong, "\x1b[2J": 1}
    report = tickreel.verify("run.reel", programs=[load(start="1")], any_revision=True)
    assert (report.changed_files, "\x1b" in report.message) == (["game.py"], False)


@pytest.mark.slow
def test_a_short_file_cannot_be_told_from_its_checksum():
    def of(text):
        write("pin.txt", text)
        return checksum("pin.txt")

    sums = [of(f"{number:04}") for number in range(2000)]
    assert sums.count(of("1234")) > 3
    assert of("a\r\nb") == of("a\nb") != of("a\nc")


def test_a_pipe_is_left_for_the_program_to_read():
    os.mkfifo("pipe")
    assert checksum("pipe") is None


def test_two_reels_name_the_file_that_differs():
    for path in ("1", "2"):
        write("level.txt", path)
        record(load(start="int(Path('level.txt').read_text())"), f"{path}.reel")
    assert "the file level.txt differs" in tickreel.compare("1.reel", "2.reel").message


def test_the_advice_for_the_browser_says_that_it_is_32_bit(reel):
    record_walk(reel)
    with forged(reel) as frames:
        frames.first(HEADER)["platform"] = "emscripten wasm32"
    message = tickreel.verify(reel, programs=[variant(Walker, step=lambda *_: None)]).message
    for words in ("32-bit", "sys.maxsize", "ranges", "numpy's default integer", "numpy's maths"):
        assert words in message


def test_the_commit_is_that_of_git():
    def git(*arguments):
        names = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        return subprocess.check_output(["git", *names, *arguments], text=True).strip()

    git("init", "-q")
    assert commit_of(Path.cwd()) is None
    git("commit", "-q", "--allow-empty", "-m", "One")
    first = git("rev-parse", "HEAD")[:12]
    record(load())
    git("worktree", "add", "-q", "other")
    git("pack-refs", "--all")
    assert commit_of(Path("other").resolve()) == commit_of(Path.cwd()) == first

    git("commit", "-q", "--allow-empty", "-m", "Two")
    load(start="1")
    assert f"in game.py since the recording (it was recorded at commit {first})" in verify().message


def test_open_works_as_it_did():
    class Holder:
        opener = open

    with pytest.raises(FileNotFoundError) as raised:
        Holder().opener(file="nowhere")
    assert len(traceback.extract_tb(raised.tb)) == 1
    assert pickle.loads(pickle.dumps(open)) is open is io.open
