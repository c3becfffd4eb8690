"""Finds the line of the program that led to a call."""

import inspect
import random
from collections.abc import Callable
from types import FrameType
from typing import TypeVar

from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.outside_calls import GLOBAL_GENERATOR
from tickreel.native.doctor.own_code import location_of_frame, owner_of
from tickreel.programs.reads import is_wrapper

# What these do with clocks and files does not come back to the program.
_ONE_WAY = ("logging", "warnings", "traceback", "linecache", "importlib", "_frozen_importlib")

_Result = TypeVar("_Result")


def watched_call(action: Callable[[], _Result]) -> _Result:
    """`blame` looks no further out than this call."""
    return action()


def blame(start: FrameType, *, is_importing: bool) -> tuple[SourceLine, str] | None:
    """The innermost of the program's lines, and the library function that it called, if any.

    During the import it is a line outside any function, since that is where the value is kept.
    """
    blamed, callee = None, ""
    frame: FrameType | None = start
    while frame is not None and frame.f_code is not watched_call.__code__:
        code = frame.f_code
        owner = "doctor" if is_wrapper(frame) else owner_of(code.co_filename)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if code.co_name == "<module>" and not is_importing:
            return None  # an import within a tick happens once, whatever it does
        if blamed is None and (owner == "tickreel" or package in _ONE_WAY):
            return None
        if owner == "program":
            if blamed is None and not (is_importing and code.co_flags & inspect.CO_OPTIMIZED):
                blamed = location_of_frame(frame), callee
        elif owner != "doctor" and not code.co_filename.startswith("<string"):
            callee = _name_of_frame(frame)
        frame = frame.f_back
    return blamed


def _name_of_frame(frame: FrameType) -> str:
    name = frame.f_code.co_qualname.removesuffix(".__init__")
    if frame.f_globals is vars(random) and frame.f_locals.get("self") is GLOBAL_GENERATOR:
        name = frame.f_code.co_name
    return f"{frame.f_globals.get('__name__')}.{name}()"
