"""The sentence that says what may have caused a divergence."""

import sys

from tickreel.replay.playback import Mismatch
from tickreel.replay.report import Report


def divergence_message(mismatch: Mismatch, report: Report) -> str:
    """Tells apart changed source, another Python or platform, and neither."""
    assert report.program is not None
    same_source = report.program.same_source
    if mismatch.reason == "outside":
        cause = "replay stopped that, so ask for it with a job, whose answer is recorded"
    elif isinstance(mismatch.error, FileNotFoundError | ModuleNotFoundError):
        cause = _missing_cause(mismatch.error)
    elif same_source is False:
        cause = (
            "the program's source has changed since the recording, so undo the change or, if it "
            "is meant, record again"
        )
    elif mismatch.reason == "result":
        cause = "the reel's job records do not fit the program, so record it again"
    elif report.recorded_on != report.replayed_on:
        source = "the source is the same, but " if same_source else ""
        cause = (
            f"{source}the reel was recorded on {report.recorded_on} and this is "
            f"{report.replayed_on}, so use tickreel.math for math functions, ** and sum(), and "
            "sort sets before looping over them"
        )
    else:
        known = "the source, Python and platform" if same_source else "Python and the platform"
        suspects = "" if same_source else "changed source, "
        if report.first_tick > 0:
            suspects += "state that snapshot() or restore() leaves out, "
        cause = (
            f"{known} are the same, so look for {suspects}clocks, the random module (use "
            "tick.random, or set global_random = True in the class), set order, or state that is "
            "changed outside step(), which `tickreel doctor` helps to find"
        )
    return f"At tick {mismatch.tick:,}, {mismatch.problem}; {cause}."


def _missing_cause(error: FileNotFoundError | ModuleNotFoundError) -> str:
    is_file = isinstance(error, FileNotFoundError)
    if sys.platform == "emscripten":
        remedy = "pack it with --data" if is_file else "add it with --with, or use --native"
    else:
        remedy = "check its path and the working folder" if is_file else "install it"
    return f"it needs a {'file' if is_file else 'module'} that is not here, so {remedy}"
