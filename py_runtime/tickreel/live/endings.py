"""What an exception means for a recording: a crash of the program, a wish to stop, or neither."""

import signal
import sys
import traceback
from itertools import pairwise
from types import FrameType

from tickreel.reel.records import Failure
from tickreel.sim.crashes import crash_traceback, crash_type


def is_polite_stop(error: BaseException) -> bool:
    """Whether it is `sys.exit` with success, or with any code from a signal handler."""
    return isinstance(error, SystemExit) and (not error.code or is_from_signal(error))


def is_crash(error: BaseException) -> bool:
    """Whether an exception that left a step is the program's own, which replay will raise too."""
    is_stop = isinstance(error, KeyboardInterrupt) or is_polite_stop(error)
    return not (is_stop or is_from_signal(error))


def failure_of(error: BaseException) -> Failure:
    return Failure(crash_type(error), crash_traceback(error))


def uncaught_error() -> BaseException | None:
    """The exception that is ending the process, for a function that runs at exit."""
    is_interactive = hasattr(sys, "ps1")  # there it is merely the last mistake at the prompt
    return None if is_interactive else getattr(sys, "last_value", None)


def is_from_signal(error: BaseException) -> bool:
    """Also if the code that the signal interrupted has raised another exception in its place."""
    installed = {
        getattr(signal.getsignal(number), "__code__", None) for number in signal.valid_signals()
    }
    seen: set[int] = set()
    outer: list[FrameType] | None = None
    link: BaseException | None = error
    while link is not None and id(link) not in seen:
        seen.add(id(link))
        frames = [frame for frame, _ in traceback.walk_tb(link.__traceback__)]
        if outer is not None and not (frames and frames[0] in outer):
            return False  # it was caught elsewhere, such as before the step began
        for interrupted, frame in pairwise(frames):
            if _was_given(frame, interrupted) or (frame.f_code in installed and _forgot(frame)):
                return True
        outer = [*(outer or ()), *frames]
        link = link.__cause__ or link.__context__
    return False


def _was_given(frame: FrameType, interrupted: FrameType) -> bool:
    """A handler is called with a signal's number and the frame that was running.

    That tells it from a plain call of the same function, and still holds once it is uninstalled.
    """
    values: list[object] = []
    for value in frame.f_locals.values():
        values += value if type(value) is tuple else [value]
    return any(
        isinstance(number, int) and given is interrupted for number, given in pairwise(values)
    )


def _forgot(frame: FrameType) -> bool:
    """Whether a function has deleted its last argument, as with `del signum, frame`."""
    code = frame.f_code
    return code.co_argcount > 0 and code.co_varnames[code.co_argcount - 1] not in frame.f_locals
