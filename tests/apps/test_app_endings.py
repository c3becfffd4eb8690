"""Every way in which an app can end, with real processes and signals."""

import resource
import signal
from pathlib import Path

import pytest
import shell
from plain_apps import (
    diverged,
    edit,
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
CHECK = "verify", "game.reel", "--program", "game.py"


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("source", "crash"),
    [
        ("import sys; print(1); sys.exit(3)", None),
        ("import sys; print(1); sys.exit('You lose')", None),
        ("import os; print(1, flush=True); os._exit(4)", None),
        ("import broken", "FileNotFoundError"),
        ("print(1", "SyntaxError"),
        ("import time; time.sleep('long')", "TypeError"),
    ],
)
def test_an_app_ends_as_under_python(source, crash):
    write(source)
    write("open('nowhere')", "broken.py")
    plain = python("game.py")
    done = record(code=plain.returncode)
    assert done.stdout == plain.stdout
    assert done.stderr.partition("tickreel: Recorded")[0] == plain.stderr
    report = verified()
    assert (report.crash and report.crash.type) == crash
    write("print(1)")
    diverged()


def test_a_save_at_exit_does_not_change_what_replay_reads():
    write("1", "runs.txt")
    record("""
        import atexit, pathlib
        print(pathlib.Path("runs.txt").read_text())
        atexit.register(pathlib.Path("runs.txt").write_text, "2")
    """)
    assert Path("runs.txt").read_text() == "2"
    verified()


@pytest.mark.parametrize(("handler", "code"), [("raise", -signal.SIGINT), ("print('bye')", 0)])
def test_ctrl_c_is_an_ending(handler, code):
    write(f"""
        import itertools, tickreel
        try:
            for count in itertools.count():
                print(count) if count != 500 else print("ready", flush=True)
                tickreel.tick()
        except KeyboardInterrupt:
            {handler}
    """)
    process = start()
    assert "ready\n" in process.stdout
    process.send_signal(signal.SIGINT)
    assert finish(process).returncode == code
    assert verified().ticks >= 500


def test_the_reel_ends_at_a_signal_that_the_app_handles():
    done = record("""
        import os, signal, tickreel
        asked = []
        handler = lambda *_: asked.append(1)
        signal.signal(signal.SIGINT, handler)
        print(signal.getsignal(signal.SIGINT) is handler)
        tickreel.tick()
        if "PLAYED" in os.environ:
            signal.raise_signal(signal.SIGINT)
        print(asked)
    """, env={"PLAYED": "1"})  # fmt: skip
    assert done.stdout == "True\n[1]\n"
    assert verified().ticks == 1


def test_ctrl_c_waits_for_the_recorders_write():
    record(
        """
        import signal, tickreel
        from tickreel.reel.writer import ReelWriter
        real = ReelWriter.add_readings

        def interrupted(self, *arguments):
            if self.last_tick == 3:
                signal.raise_signal(signal.SIGINT)
            real(self, *arguments)

        ReelWriter.add_readings = interrupted
        while True:
            print("tick")
            tickreel.tick()
        """,
        code=-signal.SIGINT,
    )
    assert verified().ticks == 3


def test_sigterm_leaves_the_ticks_so_far():
    write("print(input()); print('ready', flush=True); input()")
    process = start()
    print("go", file=process.stdin, flush=True)
    assert "ready\n" in process.stdout
    process.terminate()
    assert process.wait() == -signal.SIGTERM
    finish(process)
    assert verify().ticks_checked >= 1


@pytest.mark.parametrize(
    ("death", "number"),
    [("ctypes.string_at(0)", signal.SIGSEGV), ("os.kill(os.getpid(), 9)", signal.SIGKILL)],
)
def test_the_tick_in_which_the_process_died_comes_again(death, number):
    source = f"import ctypes, os\nwhile input() != 'boom': print('fine')\n{death}"
    record(source, typed="a\nb\nboom\n", code=-number)
    done = shell.run(*CHECK)
    assert f"the process dies at tick 4 from signal {number}" in " ".join(done.stdout.split())
    edit(death, "")
    assert "replay gets through that tick" in " ".join(shell.run(*CHECK).stdout.split())


def test_an_endless_loop_in_replay_is_interrupted(monkeypatch):
    record("print(1)")
    write("while True: pass")
    monkeypatch.setenv("TICKREEL_TIMEOUT", "0.5")
    report = verify()
    assert (report.verdict, "no progress" in report.message) == ("interrupted", True)


def test_the_game_goes_on_when_the_disk_is_full():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    source = """
        import random, time, tickreel
        for _ in range(3000):
            tickreel.tick(x=random.random(), at=time.time())
        print("the end")
    """
    done = record(source, preexec_fn=limit)
    assert done.stdout == "the end\n"
    [notice] = notices(done)
    assert "The recording has stopped" in notice
    assert verify().verdict == "incomplete"


def test_forks_and_pools_leave_the_reel_alone():
    source = """
        import multiprocessing, os, sys, tickreel

        def square(number):
            return number * number

        if __name__ == "__main__":
            tickreel.tick(x=1)
            if os.fork() == 0:
                tickreel.tick(x=2)
                sys.exit()
            os.wait()
            for method in "fork", "spawn":
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.map(square, [2, 3]), flush=True)
    """
    done = record(source)
    assert done.stdout == "[4, 9]\n" * 2
    assert done.stderr.count("Recorded 2 ticks") == 1
    report = verify()
    assert (report.reason, report.ticks_checked, report.ending) == ("outside", 1, "finished")


def test_ticks_ends_an_app_that_catches_everything():
    source = """
        import tickreel
        while True:
            try:
                print("tick")
                tickreel.tick()
            except BaseException:
                pass
    """
    record(source, ticks=5)
    assert verified().ticks == 5


TWO_LOOKUPS = """
    import random
    bag = {"axe": 1}
    def use():
        print(bag["axe"])
        bag["key"]
        bag["map"], bag.clear()
        bag["key"]
    use()
"""


def test_a_crash_must_come_from_the_same_line_after_the_same_output():
    record(TWO_LOOKUPS, code=1)
    for old, new, expected in [
        ('"axe": 1', '"axe": 1, "key": 1', "KeyError from another line"),
        ('        bag["key"]\n', "", "KeyError from another line"),
        ("{", '{"key": 1, "map": 1, ', "another line"),
        ('"axe": 1', '"axe": 2', "after other output"),
        ("bag = ", "random.random(); bag = ", "or random numbers"),
    ]:
        write(TWO_LOOKUPS.replace(old, new, 1))
        assert expected in diverged()
    write("\n\n    # moved and renamed" + TWO_LOOKUPS.replace("use", "take"))
    assert verified().crash.type == "KeyError"


def test_a_crash_comes_again_if_the_source_was_edited_while_it_ran():
    source = "import pathlib; pathlib.Path(__file__).write_text('#' + '\\n#' * 9)\n1 / 0"
    record(source, code=1)
    write(source)
    assert verified().crash.type == "ZeroDivisionError"
