"""Comparing, cutting, exporting, examining and testing the reels of apps."""

import gc
import json
import subprocess
import sys

import pytest
import shell
from app_reels import record, write

import tickreel
from tickreel.native.process import ChildProcess
from tickreel.native.verify import VerifyOptions
from tickreel.native.verify.remote_task import Caller, verify_for
from tickreel.programs.apps.main_file import MainFile
from tickreel.programs.apps.program import AppProgram
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback

GAME = """
    import os, sys, tickreel

    GREETING, BONUS_AT, BONUS = "hello", 7, 5
    HOME, marker = os.path.dirname(os.path.abspath(__file__)), repr(object())

    class Hero:
        def __init__(self):
            self.gold, self.number = 0, id(self)

    def main():
        hero, steps = Hero(), 0
        party = [hero]
        print("start", HOME)
        while steps < 12:
            steps += 1
            if steps == BONUS_AT:
                hero.gold += BONUS
            tickreel.tick()
        print("gold:", hero.gold)

    main()
"""
PAINTER = """
    import os, sys, pygame

    COLOUR = "red"
    best = open("best.txt").read()
    open("best.txt", "w").write("99")
    screen = pygame.display.set_mode((8, 8))
    for frame in range(1, 9):
        pygame.time.get_ticks()
        screen.fill(COLOUR if frame >= 3 else "black")
        pygame.display.flip()
    raise KeyError(best)
"""


def edited(source, *changes):
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return source


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    main = write(tmp_path_factory.mktemp("old") / "game.py", GAME)
    return main, record(main, "--level", "two words")


@pytest.fixture(scope="module")
def painter(tmp_path_factory):
    """The app, its reel, and a copy with another colour."""
    main = write(tmp_path_factory.mktemp("red") / "painter.py", PAINTER)
    blue = write(tmp_path_factory.mktemp("blue") / "painter.py", edited(PAINTER, ("red", "blue")))
    for each in (main, blue):
        write(each.parent / "best.txt", "7")
    return main, record(main, options=["--bot"]), blue


@pytest.fixture
def against_old(old, tmp_path):
    def compare(*changes):
        new = write(tmp_path / "game.py", edited(GAME, *changes))
        return tickreel.compare_programs(old[1], new, old[0], details=True)

    return compare


def fields(found):
    return {
        each.path: (each.tick, each.recorded, each.replayed) for each in found.divergence.fields
    }


def test_renames_folders_and_addresses_are_no_difference(against_old):
    found = against_old(
        ("hero", "player"), ("Hero", "Knight"), ("    main()\n", "    extra = 1\n    main()\n")
    )
    assert found.verdict == "equal"
    assert "Only the new version has extra." in found.message


def test_a_changed_constant_does_not_hide_where_behaviour_parts(against_old):
    found = against_old(("7, 5", "7, 6"), ("steps", "turns"))
    assert (found.reason, found.firsts) == (
        "variables",
        {"variables": 7, "output": 13, "constants": 1},
    )
    assert fields(found) == {
        "main.hero.gold": (7, 5, 6),
        "line 2 of the output": (13, "gold: 5", "gold: 6"),
        "BONUS": (1, 5, 6),
    }


def test_a_renamed_variable_is_still_compared(against_old):
    found = against_old((".gold", ".coins"), ("+= BONUS", "+= 2 * BONUS"))
    assert fields(found)["main.hero.coins (formerly main.hero.gold)"] == (7, 5, 10)


def test_a_constant_alone_is_a_difference(against_old):
    found = against_old(("hello", "hi"))
    assert (found.verdict, found.reason, found.ticks_compared) == ("different", "constants", 13)


def test_a_new_crash_and_an_early_end_are_named(against_old):
    assert against_old(("+= BONUS", "+= None")).firsts["crash"] == 7
    assert against_old(("steps < 12", "steps < 9")).firsts["state"] == 10


def test_the_command_names_what_only_the_screen_shows(painter):
    main, reel, blue = painter
    done = shell.run("compare", reel, "--program", blue, "--against", main)
    assert done.returncode == 1
    assert "At tick 3, the screen differs. The constant COLOUR differs" in done.stdout


def test_two_reels_differ_by_their_screens_readings_or_arguments(painter, old, tmp_path):
    _, reel, blue = painter
    assert tickreel.compare(reel, reel).verdict == "equal"
    other = record(blue, options=["--bot"])
    assert tickreel.compare(reel, other).firsts == {"picture": 3}
    assert tickreel.compare(old[1], record(old[0], name="plain.reel")).firsts == {"inputs": 0}
    clock = write(tmp_path / "clock.py", "import time\ntime.time_ns()\n")
    reels = [record(clock, name=name) for name in ("a.reel", "b.reel")]
    assert tickreel.compare(*reels).firsts == {"readings": 1}


def test_a_cut_keeps_the_crash_the_files_and_the_recorded_screens(painter, tmp_path):
    main, reel, blue = painter
    tickreel.cut(reel, cut := tmp_path / "cut.reel", 5, programs=[blue])
    report = tickreel.verify(cut, programs=[main], details=True)
    assert (report.verdict, report.first_tick) == ("verified", 5)
    assert report.crash.traceback.endswith("KeyError: '7'")
    assert tickreel.verify(cut, programs=[blue]).reason == "picture"
    assert tickreel.open(cut, programs=[main]).state(6)["frame"] == 6


def test_info_export_and_resume_know_an_app(old, painter, tmp_path):
    assert "--level 'two words'" in shell.run("info", old[1]).stdout
    tickreel.export(painter[1], out := tmp_path / "run.jsonl")
    lines = [json.loads(line) for line in out.read_text().splitlines()]
    tick = next(line for line in lines if line["record"] == "tick")
    assert "get_ticks" in tick["readings"] and len(tick["screen"]) == 8
    [file] = [line for line in lines if line["record"] == "file"]
    assert file["first_contents"] == {"$bytes": "Nw=="}
    with pytest.raises(tickreel.UsageError, match="owns its loop"):
        tickreel.resume(old[1], tmp_path / "more.reel", programs=[old[0]])


def test_a_worker_names_the_files_that_an_app_read(tmp_path, monkeypatch):
    """Its verdict holds only if the caller has the same ones."""
    monkeypatch.chdir(tmp_path)
    main = write(tmp_path / "app.py", "print(open('level.txt').read())")
    level = write(tmp_path / "level.txt", "easy")
    caller = Caller.here(VerifyOptions(["app.py"]))
    report, _, files = verify_for(caller, "run.reel", record(main).read_bytes(), str(tmp_path))
    assert report.verdict == "verified" and not any(each.differs_here() for each in files)
    assert all((tmp_path / each.path).is_relative_to(tmp_path) for each in files)
    level.write_text("hard")
    assert any(each.differs_here() for each in files)


def test_no_process_is_left_behind(old, tmp_path, monkeypatch):
    started, start = [], ChildProcess.__init__

    def note(child, *arguments, **options):
        start(child, *arguments, **options)
        started.append(child)

    monkeypatch.setattr(ChildProcess, "__init__", note)
    broken = write(tmp_path / "game.py", edited(GAME, ("+= BONUS", "+= None")))
    gc.disable()
    try:
        tickreel.verify(old[1], programs=[broken])
        tickreel.compare_programs(old[1], broken, old[0])
        with pytest.raises(tickreel.Diverged):
            tickreel.cut(old[1], tmp_path / "cut.reel", 9, programs=[broken])
        with tickreel.open(old[1], programs=[broken]) as replay, pytest.raises(tickreel.Diverged):
            replay.state(9)
        assert len(started) >= 5 and all(child.pipe.closed for child in started)
    finally:
        gc.enable()


def test_pytest_fails_another_picture_unless_told_to_ignore_it(painter, tmp_path):
    _, reel, blue = painter
    settings = f"[pytest]\ntickreel_reels = reels\ntickreel_programs = {blue}\n"
    write(tmp_path / "pytest.ini", settings)
    (tmp_path / "reels").mkdir()
    (tmp_path / "reels/run.reel").write_bytes(reel.read_bytes())

    def run(*options):
        command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert "set tickreel_ignore_picture" in run().stdout
    assert "crashed at tick 9" in run("-o", "tickreel_ignore_picture=true").stdout
    ignoring = run("-o", "tickreel_ignore_picture=true", "-o", "tickreel_fail_on_crash=false")
    assert ignoring.returncode == 0 and "Ignored:" in ignoring.stdout


def diagnosis_of(folder, source, **options):
    main = write(folder / "app.py", source)
    return tickreel.doctor(record(main, **options), programs=[main])


def places(diagnosis):
    return {(finding.kind, finding.line) for finding in diagnosis.findings}


def test_the_doctor_leaves_clocks_random_and_harmless_reads_alone(tmp_path):
    source = """\
        import os, random, time, uuid
        os.environ.get("UNUSED_SETTING")
        print(time.time(), random.random(), uuid.uuid4(), list(set("abcdefghij")))
    """
    diagnosis = diagnosis_of(tmp_path, source)
    assert (diagnosis.exit_code(), len(diagnosis.checked)) == (0, 4)
    assert "UNUSED_SETTING" in diagnosis.notes[0] and "hash seed" in diagnosis.notes[1]


def test_the_doctor_names_a_variable_that_differs_though_the_reel_verifies(tmp_path):
    source = """\
        import secrets, threading, tickreel
        token = None
        tickreel.tick()
        token = secrets.randbits(40)
        threading.Thread(target=int).start()
    """
    diagnosis = diagnosis_of(tmp_path, source)
    assert diagnosis.report.verdict == "verified"
    assert places(diagnosis) == {("unstable", None), ("random", 4), ("thread", 5)}
    assert (diagnosis.findings[0].tick, "first in token" in diagnosis.findings[0].message) == (
        2,
        True,
    )


def test_the_doctor_finds_a_set_of_objects(tmp_path):
    source = """\
        class Ant:
            def __init__(self, name):
                self.name = name
        ants = {Ant(name) for name in range(30)}
        for ant in ants:
            print(ant.name)
    """
    assert places(diagnosis_of(tmp_path, source)) == {("unstable", None), ("set_order", 5)}


def test_the_doctor_finds_an_environment_variable_that_matters(tmp_path):
    diagnosis = diagnosis_of(tmp_path, "import os\nprint(os.getenv('GAME_LEVEL'))\n")
    assert (diagnosis.report.verdict, places(diagnosis)) == ("verified", {("environment", 2)})


def test_a_cut_may_outlast_the_writers_timer(tmp_path, monkeypatch):
    source = "import tickreel\nfor n in range(100): tickreel.tick(n=sum(range(n * 2000)))"
    reel = record(main := write(tmp_path / "game.py", source))
    monkeypatch.setattr("tickreel.live.recorder.FLUSH_SECONDS", 0.001)
    programs = [AppProgram(MainFile.find(str(main), is_module=False))]
    tickreel.cut(reel, cut := tmp_path / "cut.reel", 50, programs=programs)
    assert tickreel.verify(cut, programs=programs).verdict == "verified"


def test_compare_tells_two_crashes_of_one_type_apart(tmp_path):
    old = write(tmp_path / "old" / "game.py", "{}['a']\n{}['b']")
    new = write(tmp_path / "new" / "game.py", "pass\n{}['b']")
    reel = record(old)
    assert tickreel.compare(reel, record(new)).firsts == {"crash": 1}
    done = shell.run("compare", reel, "--program", new, "--against", old)
    assert done.returncode == 1 and "from another line" in done.stdout


def test_a_timer_that_asks_a_closed_app_for_its_files_gets_none(tmp_path):
    main = write(tmp_path / "game.py", GAME)
    program = AppProgram(MainFile.find(str(main), is_module=False))
    with ReelFile(record(main)) as reel:
        playback = Playback(reel, program)
        playback.advance()
        app = playback.engine.sim
        assert program.usage(app, ()) is not None
        app.close()
        assert program.usage(app, ()) is None
