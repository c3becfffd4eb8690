"""Runs a piece of work in a child process, and says where it stood if it hangs or dies.

The two speak through files in a folder of their own. Unlike a multiprocessing child, a fresh
process here takes a hash seed, and does not import the caller's script.
"""

import contextlib
import faulthandler
import json
import mmap
import os
import pickle
import re
import signal
import struct
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from time import monotonic, sleep
from typing import NamedTuple, NoReturn, TextIO, TypeVar

from tickreel.errors import TickreelError
from tickreel.native.doctor.case import Case
from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.own_code import is_own

_Result = TypeVar("_Result")

CAN_FORK = hasattr(os, "fork")
LOADING = -1
_PULSE = struct.Struct("qq")
_FRAME = re.compile(r'File "(.*)", line (\d+) in ')
_BOOT = (
    "import json, sys; sys.path[:] = json.loads(sys.argv[2]); "
    "from tickreel.native.doctor.processes import serve; serve(sys.argv[1])"
)
_exit = os._exit


class ProcessLost(Exception):
    """The child hung, if `exit_code` is None, or died."""

    def __init__(self, tick: int, exit_code: int | None, place: SourceLine | None) -> None:
        super().__init__(tick, exit_code, place)
        self.tick = tick
        self.exit_code = exit_code
        self.place = place


class Failed(TickreelError):
    """The work raised something that is neither the reel's fault nor the user's mistake."""


class _Line(NamedTuple):
    """A child's line to its parent."""

    pulse: mmap.mmap
    folder: Path
    parent: int


_line: _Line | None = None


def beat(tick: int) -> None:
    """Tells the parent that this process is alive, and which tick it is at."""
    if _line is not None:
        beats = _PULSE.unpack(_line.pulse)[0]
        _PULSE.pack_into(_line.pulse, 0, beats + 1, tick)


def run_in_child(case: Case, work: Callable[[], _Result], *, hash_seed: int | None) -> _Result:
    """In a fresh process with a `hash_seed`, or else in a fork. Raises ProcessLost or Failed.

    The first child leads a process group, so that ending it ends all that the program started.
    """
    within = None if _line is None else _line.folder
    with tempfile.TemporaryDirectory(
        prefix="tickreel-", dir=within, ignore_cleanup_errors=True
    ) as name:
        folder = Path(name)
        (folder / "pulse").write_bytes(_PULSE.pack(0, LOADING))
        child = _Fork(folder, work) if hash_seed is None else _spawn(folder, work, case, hash_seed)
        try:
            _wait(child, folder, case.patience)
        finally:
            _end(child)
        outcome: _Result = pickle.loads((folder / "outcome").read_bytes())
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def serve(folder: str) -> NoReturn:
    """Where a fresh process starts."""
    _work(Path(folder), pickle.loads(Path(folder, "work").read_bytes()))


class _Fork:
    """As much of a Popen as is needed here."""

    def __init__(self, folder: Path, work: Callable[[], object]) -> None:
        self._exit_code: int | None = None
        with warnings.catch_warnings(action="ignore"):  # about the caller's threads
            self.pid = os.fork()
        if self.pid == 0:
            try:
                if _line is None:
                    os.setsid()
                _work(folder, work)
            finally:
                _exit(1)

    def poll(self) -> int | None:
        if self._exit_code is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            self._exit_code = os.waitstatus_to_exitcode(status) if pid else None
        return self._exit_code

    def kill(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGKILL)

    def wait(self) -> None:
        if self._exit_code is None:
            os.waitpid(self.pid, 0)


def _spawn(
    folder: Path, work: Callable[[], object], case: Case, hash_seed: int
) -> subprocess.Popen[bytes]:
    (folder / "work").write_bytes(pickle.dumps(work))
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOT, folder, json.dumps(case.search_path)],
        cwd=case.folder,
        env={**os.environ, "PYTHONHASHSEED": str(hash_seed)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        start_new_session=_line is None,
    )


def _wait(child: _Fork | subprocess.Popen[bytes], folder: Path, patience: float) -> None:
    shared = _map(folder)
    heard, heard_at, pause = 0, monotonic(), 0.001
    with shared:
        while True:
            exit_code = child.poll()
            if (folder / "outcome").exists():
                return
            beats, tick = _PULSE.unpack(shared)
            if beats != heard:
                heard, heard_at = beats, monotonic()
            if exit_code is not None or monotonic() - heard_at > patience:
                break
            _end_if_orphaned()
            beat(tick)  # this process is alive for as long as it waits for another
            sleep(pause)
            pause = min(pause * 1.1, 0.02)
    if exit_code is None and beats and sys.platform != "win32":
        _ask_for_stack(child.pid, folder / "stack")
    raise ProcessLost(tick, exit_code, _innermost_place(folder / "stack"))


def _end(child: _Fork | subprocess.Popen[bytes]) -> None:
    if _line is None and sys.platform != "win32":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()


def _end_if_orphaned() -> None:
    if _line is not None and sys.platform != "win32" and os.getppid() != _line.parent:
        os.killpg(0, signal.SIGKILL)


def _ask_for_stack(pid: int, stack: Path) -> None:
    os.kill(pid, signal.SIGUSR1)
    deadline = monotonic() + 2
    while _innermost_place(stack) is None and monotonic() < deadline:
        sleep(0.02)


def _innermost_place(stack: Path) -> SourceLine | None:
    text = stack.read_text(errors="replace") if stack.exists() else ""
    for escaped, line in _FRAME.findall(text):
        # faulthandler escapes what is not ASCII, but not the backslashes of a Windows path.
        file = escaped if sys.platform == "win32" else escaped.encode().decode("unicode_escape")
        if is_own(file):
            return SourceLine(file, int(line))
    return None


def _map(folder: Path) -> mmap.mmap:
    with (folder / "pulse").open("r+b") as file:
        return mmap.mmap(file.fileno(), _PULSE.size)


def _work(folder: Path, work: Callable[[], object]) -> NoReturn:
    global _line
    _line = _Line(_map(folder), folder, os.getppid())
    _silence()
    with (folder / "stack").open("w") as stack:
        _report_stack_to(stack)
        beat(LOADING)
        try:
            outcome = work()
        except TickreelError as error:
            outcome = error
        except BaseException as error:
            outcome = Failed(f"The examination failed with {type(error).__name__}: {error}")
    (folder / "draft").write_bytes(pickle.dumps(outcome))
    (folder / "draft").replace(folder / "outcome")
    _exit(0)


def _silence() -> None:
    """The program runs many times over, and what it prints would bury the findings."""
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", encoding="utf-8", errors="replace")


def _report_stack_to(stack: TextIO) -> None:
    def exit_with_stack(status: int) -> NoReturn:
        faulthandler.dump_traceback(stack, all_threads=False)
        _exit(status)

    os._exit = exit_with_stack
    faulthandler.enable(stack, all_threads=False)
    if sys.platform != "win32":
        faulthandler.register(signal.SIGUSR1, stack, all_threads=False)
