"""Common ways with the console and the clocks, which must work as under plain Python."""

from pathlib import Path

import pytest
from plain_apps import diverged, edit, everything_in, notices, python, record, verified, write

from tickreel.reel.reader import ReelFile
from tickreel.reel.ticks import Walk

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "source",
    [
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8'); print('won'); input('é? ')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach(), 'utf-8'); print('won')",
        "sys.stdout = None; sys.stdout = sys.__stdout__; print('won')",
        "import faulthandler; faulthandler.enable(); sys.exit('won')",
    ],
)
def test_output_is_checked_however_it_is_written(source):
    done = record(f"import io, sys; {source}", typed="a\n", code=int("exit" in source))
    assert done.stdout == python("game.py", typed="a\n").stdout
    assert not verified().unchecked
    edit("won", "lost")
    diverged()


def test_the_apps_own_modules_win_over_those_that_only_tickreel_has_imported():
    write("LEDGES = 3", "platform.py")
    write("DAYS = 4", "calendar/__init__.py")
    write("", "queue/notes.txt")
    source = "import calendar, platform, queue; print(platform.LEDGES, calendar.DAYS, queue.Empty)"
    assert record(source).stdout == python("game.py").stdout != ""
    verified()


def test_output_that_is_opened_anew_is_checked_from_the_next_tick():
    source = "import os, sys; sys.stdout = os.fdopen(sys.stdout.fileno(), 'w'); input(); print(1)"
    [notice] = notices(record(source, typed="a\n"))
    assert "not checked" in notice
    assert "opened its output anew" in verified().message
    edit("print(1)", "print(2)")
    diverged()


def test_wrapped_functions_can_be_saved_and_imported_as_before():
    done = record("""
        from time import *
        import copy, os, pickle, pygame, shutil, uuid
        held = [time, sleep, input, open, os.listdir, os.urandom, os.system, os._exit, uuid.uuid4]
        held += [os.stat, os.remove, shutil.copy, pygame.time.get_ticks, pygame.event.get]
        held += [pygame.image.load, pygame.display.flip, pygame.mixer.music.play]
        assert copy.deepcopy(held) == held == pickle.loads(pickle.dumps(held))
        print(timezone, tzname)
    """)
    assert done.stdout == python("game.py").stdout
    verified()


def test_a_password_at_a_prompt_stays_out_of_the_reel_and_a_riddles_answer_does_not():
    source = "input('Your password: '); print(input('What is the password? '))"
    [notice] = notices(record(source, typed="hunter2\nswordfish\n"))
    assert "not recorded" in notice
    assert "hunter2" not in everything_in() and "swordfish" in everything_in()
    verified()


def test_a_title_screen_does_not_slow_down_the_ticks_after_it():
    done = "time.sleep(1 if n == 1 else 1 / 60); tickreel.tick(n=n)"
    record(f"import tickreel, time\nfor n in range(60): {done}", bot=True)
    with ReelFile(Path("game.reel")) as reel:
        assert 1 < sum(tick.dt or 1 / 60 for tick in Walk(reel, 0)) < 2.2
