"""Turns a mismatch into a reason, the differing fields and a sentence."""

import sys

from tickreel.reel.states import StoredStates
from tickreel.reel.survey import Lost
from tickreel.replay.fields import divergence_of, request_fields, state_fields
from tickreel.replay.playback import Mismatch, Playback
from tickreel.replay.report import Divergence, Field, Report
from tickreel.sim.changes import Steps
from tickreel.sim.crashes import crash_traceback
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.values import decode


class Investigation:
    """Follows a replay from a mismatch to the first tick whose recorded state is known."""

    def __init__(self, mismatch: Mismatch, lost: Lost | None) -> None:
        self.mismatch = mismatch
        requests = mismatch.recorded_requests, mismatch.replayed_requests
        self._fields = list(request_fields(*requests, mismatch.tick))
        if lost is not None and lost.tick < mismatch.tick:
            # Whatever the program did without the result is only the symptom.
            mismatch.reason = "result"
            mismatch.problem = f"the result of request {lost.id} is missing"

    def compare_at_once(self, stored: StoredStates, playback: Playback) -> bool:
        """Uses a reel's full detail on the very tick, and says whether that was enough."""
        tick, engine = self.mismatch.tick, playback.engine
        recorded = stored.at(tick)
        if recorded is None or engine is None or (replayed := playback.state()) is None:
            return False
        paths: list[Steps] = [()]
        if playback.from_changes:
            # Elsewhere the rebuilt state lacks what changes() left out, and has its own order.
            paths = [
                *stored.changed_paths(tick),
                *decode(engine.encoder.encode(list(engine.last_changes))),
            ]
        found = state_fields(recorded, replayed, tick, paths)
        self._add(found)
        return bool(found) or not playback.from_changes

    def compare(self, recorded: Checkpoint, replayed: Checkpoint) -> None:
        assert recorded.state is not None
        assert replayed.state is not None
        self._add(state_fields(recorded.state, replayed.state, recorded.tick))
        if self.mismatch.reason == "state" and recorded.hash == replayed.hash:
            self.mismatch.problem += f" (it matches again by tick {recorded.tick:,})"

    def divergence(self) -> Divergence:
        error = self.mismatch.error
        traceback = None if error is None else crash_traceback(error)
        return divergence_of(self.mismatch.tick, self._fields, traceback)

    def _add(self, found: list[Field]) -> None:
        self._fields += found
        if self.mismatch.reason == "state" and found and all(each.only_order for each in found):
            self.mismatch.reason = "order"
            self.mismatch.problem = "a dict has the same items in another order"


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
