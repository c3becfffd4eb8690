"""Turns a mismatch into a reason and the differing fields."""

from collections.abc import Sequence

from tickreel.calls.records import HTTP
from tickreel.errors import TickreelError
from tickreel.reel.states import StoredStates
from tickreel.reel.survey import LostRequest
from tickreel.replay.playback import Playback
from tickreel.replay.shapes import learn
from tickreel.reports.fields import call_fields, divergence_of, request_fields, state_fields
from tickreel.reports.reasons import Mismatch, MismatchKind
from tickreel.reports.report import Divergence, Field
from tickreel.sim.changes import Steps
from tickreel.sim.crashes import crash_traceback
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Request
from tickreel.sim.values import decode


class Investigation:
    """The search for a mismatch's fields, up to the first tick whose state is known."""

    def __init__(self, mismatch: Mismatch, lost: LostRequest | None) -> None:
        self.mismatch = mismatch
        self._states: list[tuple[bytes, bytes]] = []
        requests = mismatch.recorded_requests, mismatch.replayed_requests
        self._fields = list(request_fields(*requests, mismatch.tick))
        calls = mismatch.recorded_call, mismatch.replayed_call
        self._fields += call_fields(*calls, mismatch.tick, mismatch.call_title)
        if lost is not None and lost.tick < mismatch.tick:
            # Whatever the program did without the result is only the symptom.
            self._reword(MismatchKind.MISSING_RESULT, id=lost.id)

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
        if not playback.from_changes:
            self._states.append((recorded, replayed))
        self._add(found)
        return bool(found) or not playback.from_changes

    def compare(self, recorded: Checkpoint, replayed: Checkpoint) -> None:
        assert recorded.state is not None
        assert replayed.state is not None
        self._states.append((recorded.state, replayed.state))
        self._add(state_fields(recorded.state, replayed.state, recorded.tick))
        if self.mismatch.reason == "state" and recorded.hash == replayed.hash:
            self._reword(MismatchKind.HEALS, problem=self.mismatch.problem, again=recorded.tick)

    def is_of_shape(self) -> bool:
        """Whether all that it has seen differs only in the names, order or number of fields."""
        mismatch, pairs = self.mismatch, self._states
        if mismatch.reason == "order":
            return True
        if mismatch.error is not None or mismatch.reason not in ("baseline", "state", "request"):
            return False
        if mismatch.reason == "request":
            old = _requests(mismatch.recorded_requests, mismatch.recorded_call)
            new = _requests(mismatch.replayed_requests, mismatch.replayed_call)
            names = [name for name, _ in old]
            if HTTP in names or names != [name for name, _ in new]:  # a server reads every field
                return False
            pairs = [(one[1], other[1]) for one, other in zip(old, new, strict=True)]
        try:
            shapes = learn(pairs)
        except (TickreelError, RecursionError):  # a state past the limits
            return False
        return bool(shapes.changes) and not shapes.differences

    def divergence(self) -> Divergence:
        error = self.mismatch.error
        traceback = None if error is None else crash_traceback(error)
        return divergence_of(self.mismatch.tick, self._fields, traceback)

    def _add(self, found: list[Field]) -> None:
        self._fields += found
        if self.mismatch.reason == "state" and found and all(each.only_order for each in found):
            self._reword(MismatchKind.ORDER)

    def _reword(self, better: MismatchKind, **facts: object) -> None:
        self.mismatch = better.at(self.mismatch.tick, self.mismatch.error, **facts)


def _requests(
    of_jobs: Sequence[Request], call: tuple[str, bytes] | None
) -> list[tuple[str, bytes]]:
    return [call] if call else [(each.job, each.payload) for each in of_jobs]
