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
    cause: traceback.TracebackException | None = summary
    while cause is not None:
        cause.stack[:] = [frame for frame in cause.stack if _is_program_file(frame.filename)]
        for frame in cause.stack:
            frame.filename = Path(frame.filename).name
        cause = cause.__cause__ or cause.__context__
    return storable("".join(summary.format()).rstrip(), MAX_TRACEBACK)


def _is_program_file(filename: str) -> bool:
    file = Path(filename)
    return file.is_relative_to(_SAMPLES) or not file.is_relative_to(_PACKAGE)
