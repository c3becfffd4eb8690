"""`tickreel run`: a new Python with a pinned hash seed, which runs the app as `__main__`."""

import atexit
import contextlib
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import NoReturn

import msgspec

from tickreel.errors import TickreelError
from tickreel.live.answers import read_answers
from tickreel.live.apps import AppRecording
from tickreel.live.endings import is_from_signal
from tickreel.native.apps.removal import remove_afterwards
from tickreel.programs.apps.main_file import Invocation, MainFile, run_as_main
from tickreel.programs.apps.running import TickEnd
from tickreel.sim.values.text import counted

_SEED_VARIABLE = "PYTHONHASHSEED"
_BOOT = f"import sys; from {__name__} import boot; boot(*sys.argv[1:])"
_MOST_TICKS_TO_LEAVE = 100


class RunOptions(msgspec.Struct, frozen=True, kw_only=True):
    """What the command was asked to record. `target` is the app as the user named it."""

    target: str
    as_module: bool
    folder: str | None
    output: str
    replace: bool
    seed: int
    ticks: int | None
    bot: bool
    answers_from: str | None = None
    given_hash_seed: str | None = None


def record_in_place(options: RunOptions, arguments: list[str]) -> NoReturn:
    """The app takes over this process, so that signals and the exit code are its own."""
    if sys.platform == "win32":  # where `exec` would return to the prompt at once
        sys.exit(record_in_child(options, arguments))
    os.execve(sys.executable, *_command(options, arguments))


def record_in_child(options: RunOptions, arguments: list[str]) -> int:
    command, variables = _command(options, arguments)
    with subprocess.Popen(command, env=variables) as process:
        before = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal tells the app too
        try:
            code = process.wait()
        finally:
            signal.signal(signal.SIGINT, before)
            process.terminate()
    return 128 - code if code < 0 else code


def _command(options: RunOptions, arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    given = os.environ.get(_SEED_VARIABLE)
    options = msgspec.structs.replace(options, given_hash_seed=given)
    pinned = given if given is not None and given.isdecimal() else "0"
    text = msgspec.json.encode(options).decode()
    command = [sys.executable, "-P", "-c", _BOOT, text, *arguments]
    return command, {**os.environ, _SEED_VARIABLE: pinned}


class _Run(AppRecording):
    """A recording that ends its app after a number of ticks."""

    options: RunOptions
    _ticks_run = 0

    def make_private_folder(self, folder: str) -> None:
        remove_afterwards(folder)
        Path(folder).mkdir(mode=0o700)

    def finish(self) -> None:
        if not self.seal():
            return
        output = self.options.output
        studio = shlex.join(["tickreel", "studio", output, "--program", self.options.target])
        what = counted(self.ticks, "tick") + " and the crash" * (self.crash is not None)
        if self.options.answers_from is not None:
            self.say(self.calls.earlier.summary)
        self.say(f"Recorded {what} in {output}. To see it: {studio}")

    @contextlib.contextmanager
    def until_threads_end(self) -> Iterator[None]:
        """Python waits for an app's threads before it exits, so their calls belong to the run."""
        try:
            yield
        except SystemExit as error:
            if not is_from_signal(error):
                self._wait_for_threads()
            raise
        self._wait_for_threads()

    def _wait_for_threads(self) -> None:
        if self.calls.threads.exist and self._ending is None:
            threading._shutdown()  # type: ignore[attr-defined]

    def _finish_tick(self, end: TickEnd) -> None:
        super()._finish_tick(end)
        self._ticks_run += 1
        if (most := self.options.ticks) is None or self._ticks_run < most or end.ending == "exit":
            return
        self.stop("exited")
        if self._ticks_run < most + _MOST_TICKS_TO_LEAVE:
            raise SystemExit(0)
        atexit._run_exitfuncs()  # the app catches everything
        os._exit(0)


def boot(text: str, *arguments: str) -> None:
    """Where the new Python starts."""
    options = msgspec.json.decode(text, type=RunOptions)
    hash_seed = int(os.environ.pop(_SEED_VARIABLE))
    if options.given_hash_seed is not None:
        os.environ[_SEED_VARIABLE] = options.given_hash_seed
    invocation = Invocation(
        [*arguments], options.as_module, options.folder, hash_seed, bot=options.bot
    )
    try:
        main = MainFile.find(options.target, is_module=options.as_module)
        earlier = read_answers(options.answers_from)
        run = _Run(main, invocation, options.seed, Path(options.output), replace=options.replace)
    except TickreelError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    run.options, run.calls.earlier = options, earlier
    atexit.register(run.finish)  # so it runs after the app's own, which may save a game
    try:
        with run.running(), run.until_threads_end():
            run_as_main(main, invocation, None if options.as_module else options.target)
    except SystemExit:
        raise
    except BaseException as error:
        _print_as_python_would(error)
        raise


def _print_as_python_would(error: BaseException) -> None:
    """Without Tickreel's frames. Python then ends as it would, and prints nothing more."""
    waiting, seen = [error], set()
    while waiting:
        if id(each := waiting.pop()) not in seen:
            seen.add(id(each))
            each.__traceback__ = _without_own_frames(each.__traceback__)
            waiting += filter(None, [each.__cause__, each.__context__])
            waiting += each.exceptions if isinstance(each, BaseExceptionGroup) else ()
    sys.excepthook(type(error), error, error.__traceback__)
    sys.excepthook = lambda *_: None


def _without_own_frames(entry: TracebackType | None) -> TracebackType | None:
    entries, first = [], None
    while entry is not None:
        entries.append(entry)
        entry = entry.tb_next
    for each in reversed(entries):
        if not str(each.tb_frame.f_globals.get("__name__")).startswith("tickreel."):
            first = TracebackType(first, each.tb_frame, each.tb_lasti, each.tb_lineno)
    return first
