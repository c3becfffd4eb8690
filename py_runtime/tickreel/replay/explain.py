"""Turns the first mismatch into a reason, the differing fields and a sentence."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from tickreel.errors import TickreelError
from tickreel.reel.survey import Lost
from tickreel.replay.diff import Difference, differences
from tickreel.replay.playback import Mismatch
from tickreel.replay.report import Divergence, Field, Report
from tickreel.sim.crashes import crash_traceback
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Request
from tickreel.sim.simulation import REMOVED
from tickreel.sim.values import decode
from tickreel.sim.values.paths import format_path

MAX_FIELDS = 200


class Investigation:
    """Follows a replay from its first mismatch to the next stored state."""

    def __init__(self, mismatch: Mismatch, lost: Lost | None) -> None:
        self.mismatch = mismatch
        self._fields = list(_request_fields(mismatch))
        if lost is not None and lost.tick < mismatch.tick:
            # Whatever the program did without the result is only the symptom.
            mismatch.reason = "result"
            mismatch.problem = f"the result of request {lost.id} is missing"

    def compare(self, recorded: Checkpoint, replayed: Checkpoint) -> None:
        assert recorded.state is not None
        assert replayed.state is not None
        found = _state_differences(recorded.state, replayed.state)
        self._fields += [_field(difference, recorded.tick) for difference in found]

        mismatch = self.mismatch
        if mismatch.reason != "state":
            return
        if found and all(difference.only_order for difference in found):
            mismatch.reason = "order"
            mismatch.problem = "a dict has the same items in another order"
        elif recorded.hash == replayed.hash:
            mismatch.problem += f" (it matches again by tick {recorded.tick:,})"

    def divergence(self) -> Divergence:
        error = self.mismatch.error
        return Divergence(
            self.mismatch.tick,
            self._fields[:MAX_FIELDS],
            more_fields=len(self._fields) > MAX_FIELDS,
            traceback=None if error is None else crash_traceback(error),
        )


def divergence_message(mismatch: Mismatch, report: Report) -> str:
    """Tells apart changed source, another Python or platform, and neither."""
    assert report.program is not None
    same_source = report.program.same_source
    if same_source is False:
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
            f"{known} are the same, so look for {suspects}clocks, unseeded random, set order, "
            "or state that is changed outside step()"
        )
    return f"At tick {mismatch.tick:,}, {mismatch.problem}; {cause}."


def _state_differences(recorded: bytes, replayed: bytes) -> list[Difference]:
    """Up to one more than MAX_FIELDS. Those of value come first, as many of order may hide them."""
    try:
        before, after = decode(recorded), decode(replayed)
    except TickreelError:
        return []  # a state past the limits still has a hash, but no fields to show
    values: list[Difference] = []
    orders: list[Difference] = []
    for difference in differences(before, after):
        alike = orders if difference.only_order else values
        if len(alike) <= MAX_FIELDS:
            alike.append(difference)
        if len(values) > MAX_FIELDS:
            break
    return (values + orders)[: MAX_FIELDS + 1]


def _field(difference: Difference, tick: int) -> Field:
    path = format_path(difference.steps) or "state"
    return Field(path, tick, difference.before, difference.after, difference.only_order)


def _request_fields(mismatch: Mismatch) -> Iterator[Field]:
    for recorded, replayed in zip_longest(mismatch.recorded_requests, mismatch.replayed_requests):
        if recorded and replayed and recorded.identity() == replayed.identity():
            continue
        path = f"request {(recorded or replayed).id}"
        yield Field(path, mismatch.tick, _shown(recorded), _shown(replayed))


def _shown(request: Request | None) -> Any:
    if request is None:
        return REMOVED
    return {"job": request.job, "revision": request.revision, "payload": decode(request.payload)}
