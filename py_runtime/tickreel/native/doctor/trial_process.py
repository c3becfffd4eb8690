"""Runs a piece of work in a child process, and says where the program stood if that is lost.

The child keeps its tick and its stack in files, since it cannot send them once it hangs or dies.
"""

import faulthandler
import functools
import mmap
import os
import re
import signal
import struct
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from time import monotonic, sleep
from typing import NoReturn, TypeVar

from tickreel.errors import Interrupted, TickreelError
from tickreel.native.doctor.case import Case
from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.own_code import is_own
from tickreel.native.process import ChildProcess
from tickreel.native.process.child import beat, discard_output

_Result = TypeVar("_Result")

_LOADING = -1
_TICK = struct.Struct("q")
_FRAME = re.compile(r'File "(.*)", line (\d+) in ')
_exit = os._exit

# In a child: its folder, and the file in it that has its tick.
_folder: Path | None = None
_tick: mmap.mmap | None = None


class ProcessLost(Exception):
    """An interrupted child, with the tick and the line of the program that it had reached."""

    def __init__(self, cause: Interrupted, tick: int | None, location: SourceLine | None) -> None:
        self.cause, self.tick, self.location = cause, tick, location


class CannotCheck(TickreelError):
    """The reason why a check cannot give an answer."""


def note_tick(tick: int) -> None:
    if _tick is not None:
        _TICK.pack_into(_tick, 0, tick)
        beat()  # the engine's own beats go by the clock that a trial replaces


def run_isolated(case: Case, work: Callable[[], _Result], *, hash_seed: int | None) -> _Result:
    """Runs in a fresh process with a `hash_seed`, and else in a fork."""
    environment = None
    if hash_seed is not None:
        variables = {**case.environment.variables, "PYTHONHASHSEED": str(hash_seed)}
        environment = case.environment._replace(variables=variables)
    # Within the folder of this process, which goes even if this process is killed.
    with tempfile.TemporaryDirectory(
        prefix="tickreel-", dir=_folder, ignore_cleanup_errors=True
    ) as name:
        folder = Path(name)
        (folder / "tick").write_bytes(_TICK.pack(_LOADING))
        work = functools.partial(_work, folder, work)
        with ChildProcess(
            work, environment, timeout=case.timeout, must_fork=environment is None
        ) as child:
            try:
                result: _Result = child.receive()
            except Interrupted as error:
                if error.timeout is not None:
                    _ask_for_stack(child.pid, folder / "stack")
                [tick] = _TICK.unpack((folder / "tick").read_bytes())
                location = _innermost_location(folder / "stack")
                raise ProcessLost(error, None if tick == _LOADING else tick, location) from None
    return result


def _ask_for_stack(pid: int, stack: Path) -> None:
    if sys.platform != "win32":
        os.kill(pid, signal.SIGUSR1)
        deadline = monotonic() + 2
        while _innermost_location(stack) is None and monotonic() < deadline:
            beat()
            sleep(0.02)


def _innermost_location(stack: Path) -> SourceLine | None:
    text = stack.read_text(errors="replace") if stack.exists() else ""
    for escaped, line in _FRAME.findall(text):
        # faulthandler escapes what is not ASCII, but not the backslashes of a Windows path.
        file = escaped if sys.platform == "win32" else escaped.encode().decode("unicode_escape")
        if is_own(file):
            return SourceLine(file, int(line))
    return None


def _work(folder: Path, work: Callable[[], _Result]) -> _Result:
    global _folder, _tick
    with (folder / "tick").open("r+b") as file:
        _folder, _tick = folder, mmap.mmap(file.fileno(), _TICK.size)
    # The program runs many times over, and what it prints would bury the findings.
    sys.stdout = sys.stderr = os.fdopen(discard_output(), "w", encoding="utf-8", errors="replace")
    _report_stack_to(os.open(folder / "stack", os.O_WRONLY | os.O_CREAT))
    try:
        return work()
    except (TickreelError, MemoryError):
        raise
    except BaseException as error:
        message = f"The examination failed with {type(error).__name__}: {error}"
        raise CannotCheck(message) from None


def _report_stack_to(descriptor: int) -> None:
    def exit_with_stack(status: int) -> NoReturn:
        faulthandler.dump_traceback(descriptor, all_threads=False)
        _exit(status)

    os._exit = exit_with_stack
    faulthandler.enable(descriptor, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, descriptor, all_threads=False)
