"""Clocks, randomness and the console of an app, and what is said of things that no reel holds."""

import os
import pty
import select
from pathlib import Path

import pytest
from fake_keys import SHAPED, SHAPELESS, VARIABLE
from plain_apps import (
    TIMEOUT,
    diverged,
    edit,
    everything_in,
    finish,
    notices,
    python,
    record,
    start,
    verified,
    verify,
    write,
)

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_clocks_and_the_time_zone_come_from_the_reel(monkeypatch):
    done = record(
        """
        import datetime, sched, time, tickreel
        from datetime import date, datetime, timezone
        from time import perf_counter as clock

        print(time.time(), time.time_ns(), time.monotonic(), clock(), time.process_time())
        print(time.localtime(), time.gmtime(), time.ctime(), time.strftime("%c %Z %z"))
        tickreel.tick(now=datetime.now())
        print(datetime.now(), datetime.now(timezone.utc), datetime.today(), date.today())
        print(datetime.fromtimestamp(0), date.fromtimestamp(0), time.localtime(0).tm_hour)
        print(datetime.now().astimezone(), datetime(2020, 1, 1).timestamp())
        print(time.mktime((2020, 1, 1, 0, 0, 0, 0, 0, -1)), time.timezone, time.tzname)
        print(datetime.now().timestamp() - time.time() < 1)
        started = clock()
        while clock() - started < 0.01:
            pass
        """,
        env={"TZ": "WEST+9:30"},
    )
    assert "1969-12-31 14:30:00 1969-12-31 14" in done.stdout
    monkeypatch.setenv("TZ", "EAST-5")
    verified()
    edit("fromtimestamp(0)", "fromtimestamp(60)")
    assert "At tick 2" in diverged()


def test_neither_a_bot_nor_a_replay_waits():
    done = record(
        """
        import asyncio, time

        async def wake(name, hours):
            await asyncio.sleep(hours * 3600)
            print(name, round((time.time() - started) / 3600))

        async def main():
            await asyncio.gather(wake("late", 3), wake("early", 2))
            try:
                await asyncio.wait_for(asyncio.Event().wait(), 3600)
            except TimeoutError:
                print("gave up")

        started = time.time()
        time.sleep(3600)
        asyncio.run(main())
        """,
        bot=True,
    )
    assert done.stdout == "early 3\nlate 4\ngave up\n"
    verified()


def test_a_polling_loop_is_cut_into_ticks():
    record("""
        import time
        print(sum(time.monotonic() for _ in range(120_000)))
    """)
    assert verified().ticks == 3


def test_randomness_follows_from_the_seed():
    source = """
        import random, uuid, numpy
        print(random.random(), random.Random().random(), uuid.uuid4(), {"a", "b", "c", "d", "e"})
        random.seed()
        print(random.random(), numpy.random.rand(), numpy.random.default_rng().random(), hash("a"))
        print(uuid.uuid1())
    """
    first = record(source)
    assert not notices(first)
    verified()
    edit("random.seed()", "random.seed(3)")
    diverged()


def test_lines_and_the_end_of_input_are_replayed():
    source = """
        import sys
        print(repr(input("Name? ")), repr(sys.stdin.read(2)), repr(sys.stdin.readline()))
        print(repr(next(sys.stdin)), sys.stdin.isatty(), sys.stdout.isatty(), flush=True)
        sys.stdout.buffer.write(b"bytes\\n")
        sys.stdout.writelines(["a", "b\\n"])
        print(sys.stdin.readlines())
        input()
    """
    typed = "Zoë\nabcd\n\nlast\nno ending"
    done, plain = record(source, typed=typed, code=1), python("game.py", typed=typed)
    assert done.stdout == plain.stdout
    assert done.stderr.startswith(plain.stderr)
    assert verified().crash.type == "EOFError"
    edit('"b\\n"', '"c\\n"')
    diverged()


def test_a_terminal_gets_prompts_passwords_and_single_keys():
    write("""
        import getpass, sys, termios, tty
        print("Hello", input("Name? "), sys.stdin.isatty())
        getpass.getpass("Secret? ")
        before = termios.tcgetattr(sys.stdin)
        tty.setcbreak(sys.stdin)
        print("Key? ", end="", flush=True)
        key = sys.stdin.read(1)
        termios.tcsetattr(sys.stdin, termios.TCSADRAIN, before)
        print("You pressed", key)
    """)
    near, far = pty.openpty()
    process = start(stdin=far, stdout=far, stderr=far, start_new_session=True)
    os.close(far)
    shown = b""
    steps = [(b"Name? ", b"Ada\n"), (b"Secret? ", b"open sesame\n"), (b"Key? ", b"w")]
    for prompt, typed in [*steps, (b"Recorded", b"")]:
        while prompt not in shown:
            assert select.select([near], [], [], TIMEOUT)[0]
            shown += os.read(near, 1000)
        if typed:
            os.write(near, typed)
    assert finish(process).returncode == 0
    os.close(near)
    assert b"Hello Ada True" in shown
    assert b"You pressed w" in shown
    assert "sesame" not in everything_in()
    assert list(verified().unchecked_paths) == ["termios"]


def test_a_bot_plays_a_text_game_into_its_crash():
    source = """
        while True:
            choice = input("Go north, or open the chest? ")
            if choice == "chest":
                print(1 / 0)
    """
    done = record(source, bot=True, ticks=2000, code=1)
    assert "and the crash in game.reel" in done.stderr
    assert verified().crash.type == "ZeroDivisionError"


def test_nothing_of_the_environment_is_stored():
    record(
        "import os; os.environ['PLAIN']; input(); input()",
        SHAPED,
        typed=f"{SHAPED}\n{SHAPELESS}\n",
        env={VARIABLE: SHAPELESS, "PLAIN": "a-plain-value"},
    )
    for text in (SHAPED, SHAPELESS, "a-plain-value"):
        assert text not in everything_in()


def test_what_is_not_recorded_is_said_once_and_disclosed():
    write("", "pyglet/__init__.py")
    write("", "pyglet/window.py")
    done = record("""
        import _thread, random, secrets, pyglet.window
        for _ in range(2):
            secrets.token_hex(), random.SystemRandom().random()
            _thread.start_new_thread(int, ())
        print("done")
    """)
    for word in ("through pyglet", "uses os.urandom", "starts a bare thread"):
        assert done.stderr.count(word) == 1
    report = verified()
    assert report.unchecked == 3
    assert "what a bare thread" in report.message


def test_replay_does_not_hand_the_terminal_to_curses():
    done = record("import curses; curses.initscr()", env={"TERM": "dumb"})
    assert "through curses" in done.stderr
    report = verify()
    assert (report.verdict, "uses curses" in report.message) == ("unsupported", True)


def test_a_librarys_threads_and_entropy_are_not_the_apps(tmp_path):
    write(
        "import os, threading\ndef work(): os.urandom(1); threading.Thread().start()",
        "site-packages/library.py",
    )
    path = str(tmp_path / "site-packages")
    source = "import getpass, library, tempfile; library.work(); tempfile.TemporaryFile()"
    assert not notices(record(source, env={"PYTHONPATH": path}))


def test_a_call_to_the_outside_is_warned_of_and_stopped():
    done = record("""
        import subprocess, sys
        try:
            subprocess.run([sys.executable, "-S", "-c", "open('ran', 'w')"])
        except BaseException:
            pass
    """)
    assert "starts a process at game.py:4" in notices(done)[0]
    Path("ran").unlink()
    assert "starts a process at game.py:4" in diverged()
    assert not Path("ran").exists()


def test_a_pool_has_the_threads_that_it_had_on_the_recording_machine():
    write("import os\nos.cpu_count = os.process_cpu_count = lambda: 23\n", "big/sitecustomize.py")
    source = """
        import os
        from concurrent.futures import ThreadPoolExecutor
        print(os.cpu_count(), ThreadPoolExecutor()._max_workers)
    """
    assert record(source, env={"PYTHONPATH": "big"}).stdout == "23 27\n"
    verified()
