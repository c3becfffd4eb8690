"""Reads from a call stack who is behind a call: the program, a library, or logging."""

import functools
import sys
from collections.abc import Sequence
from pathlib import PurePath
from types import FrameType
from typing import NamedTuple

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
# These start whatever process they are told to, so it is their caller who starts it.
LAUNCHERS = {
    *("asyncio", "concurrent", "contextlib", "multiprocessing", "os", "pty", "subprocess"),
    *("threading", "webbrowser", "anyio", "pexpect", "plumbum", "ptyprocess", "sh", "trio"),
    "tickreel",
}
# Where there is no socketpair(), Python connects two sockets, and asyncio wakes itself by them.
_WITHIN_THE_PROCESS = {"socketpair", "_fallback_socketpair", "_write_to_self", "_read_from_self"}

Stack = Sequence[FrameType]
"""Frames, the innermost first."""


class Line(NamedTuple):
    """One line of a source file."""

    file: str
    number: int


def own_line(stack: Stack, program: type) -> Line | None:
    """The innermost line of the program's own code."""
    for frame in stack:
        if _is_own(frame, program):
            return Line(frame.f_code.co_filename, frame.f_lineno)
    return None


def own_frames(stack: Stack, program: type) -> Stack:
    return [frame for frame in stack if _is_own(frame, program)]


def is_exempt(stack: Stack, program: type) -> bool:
    """Whether the call is logging's, the event loop's, or that of a library's finalizer."""
    is_below_program = True
    for frame in stack:
        if package_of(frame) == "logging":
            return True
        is_below_program = is_below_program and not _is_own(frame, program)
        name = frame.f_code.co_name
        # The collector may close anyone's old connection in the middle of a step.
        if is_below_program and (name in _WITHIN_THE_PROCESS or name == "__del__"):
            return True
    return False


def is_library_process(stack: Stack, program: type) -> bool:
    """Whether it is a library that wants the process, as pygame does to list the fonts."""
    for frame in stack:
        if _is_own(frame, program):
            return False
        if package_of(frame) not in LAUNCHERS:
            return True
    return False


def is_asyncio_transport(stack: Stack) -> bool:
    return any(frame.f_globals.get("__name__") == "asyncio.selector_events" for frame in stack)


def is_own_code(frame: FrameType) -> bool:
    """Whether it is neither Python's, nor a library's, nor Tickreel's."""
    return _is_own_module(str(frame.f_globals.get("__name__")), frame.f_code.co_filename)


@functools.lru_cache(4096)
def _is_own_module(module: str, file: str) -> bool:
    package = module.partition(".")[0]
    is_library = package in sys.stdlib_module_names or any(each in file for each in LIBRARY_FOLDERS)
    return module == "__main__" or not (is_library or package == "tickreel")


def package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _is_own(frame: FrameType, program: type) -> bool:
    """The program's package is its own even if it is installed, as it is in the browser."""
    package = package_of(frame)
    if package in ("tickreel", "pyodide", "_pyodide"):
        return False
    if package == program.__module__.partition(".")[0]:
        return True
    folders = PurePath(frame.f_code.co_filename).parts
    return package not in sys.stdlib_module_names and LIBRARY_FOLDERS.isdisjoint(folders)
