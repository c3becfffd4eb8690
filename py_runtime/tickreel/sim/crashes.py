"""How an exception from a program is named and shown."""

import traceback
from pathlib import Path

from tickreel.sim.values.text import storable

MAX_TRACEBACK = 20_000
_PACKAGE = Path(__file__).parents[1]
_SAMPLES = _PACKAGE / "samples"


def crash_type(error: BaseException) -> str:
    # No module: the same class is in __main__ when recorded, and in `game` when replayed.
    return storable(type(error).__name__, 200)


def crash_traceback(error: BaseException) -> str:
    """The traceback without Tickreel's own frames, and with file names in place of full paths."""
    summary = traceback.TracebackException.from_exception(error)
    waiting = [summary]
    while waiting:
        part = waiting.pop()
        part.stack[:] = [frame for frame in part.stack if _is_program_file(frame.filename)]
        for frame in part.stack:
            frame.filename = Path(frame.filename).name
        linked = [part.__cause__, part.__context__, *(part.exceptions or ())]
        waiting += [other for other in linked if other is not None]
    return storable("".join(summary.format()).rstrip(), MAX_TRACEBACK)


def _is_program_file(filename: str) -> bool:
    if filename.startswith("<frozen importlib"):
        return False
    file = Path(filename)
    return file.is_relative_to(_SAMPLES) or not file.is_relative_to(_PACKAGE)
