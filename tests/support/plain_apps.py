"""Records an app in a real process, and replays it."""

import os
import signal
import subprocess
import sys
import textwrap
import zlib
from pathlib import Path

from forgery import Frames
from forks import plain_environment

import tickreel
from tickreel.native.apps import recording
from tickreel.programs.apps.main_file import MainFile, way_to_working_folder
from tickreel.programs.apps.program import AppProgram
from tickreel.reel.frames import Kind
from tickreel.reel.reader import ReelFile

TIMEOUT = 120


def write(source, name="game.py"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(source))


def edit(old, new, name="game.py"):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def _with_ctrl_c():
    """A shell starts its background jobs with that signal ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(*arguments, app="game.py", reel="game.reel", env=None, ticks=None, bot=False, **options):
    """As `tickreel run --seed 1` does, without the time that the command line takes to load."""
    folder = way_to_working_folder(MainFile.find(app, is_module=False))
    order = recording.RunOptions(
        target=app,
        as_module=False,
        folder=folder,
        output=str(reel),
        replace=True,
        seed=1,
        ticks=ticks,
        bot=bot,
    )
    command, variables = recording._command(order, list(arguments))
    env = plain_environment() | {"PYTHONHASHSEED": variables["PYTHONHASHSEED"]} | (env or {})
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    options.setdefault("preexec_fn", _with_ctrl_c)
    return subprocess.Popen(command, env=env, encoding="utf-8", **streams | options)


def finish(process, typed=""):
    try:
        stdout, stderr = process.communicate(typed if process.stdin else None, TIMEOUT)
    finally:
        process.kill()
    return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)


def record(source=None, *arguments, typed="", code=0, **options):
    if source is not None:
        write(source, options.get("app", "game.py"))
    done = finish(start(*arguments, **options), typed)
    assert done.returncode == code, done.stderr
    return done


def python(*arguments, typed="", env=None):
    env = plain_environment() | (env or {})
    command = [sys.executable, *arguments]
    return subprocess.run(
        command, input=typed, env=env, capture_output=True, encoding="utf-8", timeout=TIMEOUT
    )


def verify(reel="game.reel", app="game.py"):
    program = AppProgram(MainFile.find(str(app), is_module=False))
    return tickreel.verify(reel, programs=[program], details=True)


def verified(reel="game.reel", app="game.py"):
    report = verify(reel, app)
    assert report.verdict == "verified", (report.message, report.error)
    return report


def diverged(reel="game.reel", app="game.py"):
    report = verify(reel, app)
    assert report.verdict == "diverged", report.message
    return report.message


def notices(done):
    """What the recording said, apart from where the reel is."""
    lines = [line for line in done.stderr.splitlines() if line.startswith("tickreel: ")]
    return [line for line in lines if "Recorded " not in line]


def first_contents(reel="game.reel"):
    with ReelFile(Path(reel)) as file:
        return file.first_contents()


def plant(contents, reel="game.reel"):
    """Gives the reel these first contents, ahead of its own."""
    frames = Frames.read(Path(reel))
    frames[2:2] = [(int(Kind.FIRST_CONTENTS), list(each)) for each in contents.items()]
    frames.write(Path(reel))


def everything_in(reel="game.reel"):
    return repr(Frames.read(Path(reel)))


def tree(folder="."):
    """All that a replay could change in a folder."""
    found = {}
    for path in Path(folder).rglob("*"):
        status = path.lstat()
        contents = zlib.crc32(path.read_bytes()) if path.is_file() else None
        found[os.fspath(path)] = contents, status.st_mode, status.st_mtime_ns, status.st_nlink
    return found
