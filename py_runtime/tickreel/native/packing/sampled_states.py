"""The states that a page without Python can show: some hundreds, spread over the run."""

import zlib
from collections.abc import Callable
from typing import Any

import msgspec

from tickreel.backend.inspector import Inspector, played_state
from tickreel.backend.messages import AskState, StateView
from tickreel.backend.tree import MAX_ROWS
from tickreel.native.process import child
from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback
from tickreel.reports.report import Report
from tickreel.sim.program import Program

MAX_STATES = 200
MAX_STATE_BYTES = 32 * 2**20
# Beside a screen, they take about this much for each second of the run, once compressed.
_PACKED_BYTES_A_SECOND, _LEAST_SECONDS = 10_000, 60

Encode = Callable[[StateView], bytes]


class StateSampler:
    """The keeper of some states of the very replay that gives the verdict.

    Another replay in this process would start from what the first has left in the program's
    modules. The states are spread evenly, with the ends, the first mismatch and each raise.
    """

    def __init__(self, reel: ReelFile, encode: Encode) -> None:
        self._reel = reel
        self._encode = encode
        self._replays: list[tuple[Report, list[msgspec.Raw]]] = []
        self._due = reel.baseline.tick
        self._has_differed = False
        self._earlier: tuple[Playback, bytes | None] | None = None

    def add(self, playback: Playback, report: Report) -> None:
        raised = playback.raised
        self._add(playback, report)
        playback.raised = raised  # a snapshot() that only the sampling asks for decides no verdict

    def states_of(self, report: Report) -> list[msgspec.Raw]:
        return next((states for each, states in self._replays if each is report), [])

    def _add(self, playback: Playback, report: Report) -> None:
        if not self._replays or self._replays[-1][0] is not report:
            self._replays.append((report, []))
            self._due, self._has_differed, self._earlier = playback.tick, False, None
        tick, engine = playback.tick, playback.running
        if tick > self._reel.last_tick:  # the recorded crash
            return
        is_first_mismatch = playback.mismatch is not None and not self._has_differed
        self._has_differed |= is_first_mismatch
        if tick >= self._due or is_first_mismatch or engine is None:
            view = played_state(playback, self._before(playback), _all_rows_at(tick))
            encoded = self._encode(view)
            self._replays[-1][1].append(msgspec.Raw(encoded))
            self._due = tick + 1 if engine is None else _next_tick(self._reel, tick, len(encoded))
        is_wanted = engine is not None and (engine.knows_state or tick + 1 == self._due)
        self._earlier = playback, playback.state() if is_wanted else None

    def _before(self, playback: Playback) -> bytes | None:
        if self._earlier is None:
            return None
        earlier, state = self._earlier
        return state if earlier is playback else self._reel.stored_state(playback.start).state


def sampled_variables(
    reel: ReelFile,
    app: Program,
    diverged_at: int | None,
    encode: Encode,
    *,
    filmed_seconds: float | None,
) -> list[msgspec.Raw]:
    """Each replay of an app has a process of its own, so this one starts afresh.

    An app that has `filmed_seconds` of a screen leaves most of the page's bytes to that.
    """
    inspector = Inspector(reel, app)
    states, tick = [], reel.baseline.tick
    while True:
        child.beat()
        encoded = encode(inspector.state(_all_rows_at(tick)))
        states.append(msgspec.Raw(encoded))
        if tick == reel.last_tick:
            return states
        most = MAX_STATES
        if filmed_seconds is not None:
            budget = _PACKED_BYTES_A_SECOND * max(filmed_seconds, _LEAST_SECONDS)
            most = min(most, int(budget / len(zlib.compress(encoded))))
        due = _next_tick(reel, tick, len(encoded), most)
        tick = diverged_at if diverged_at is not None and tick < diverged_at < due else due


def _next_tick(reel: ReelFile, tick: int, size: int, most: int = MAX_STATES) -> int:
    """As close as states of this size allow."""
    affordable = max(1, min(most, MAX_STATE_BYTES // size))
    stride = -(-(reel.last_tick - reel.baseline.tick) // affordable)
    return min(tick + stride, reel.last_tick)


def _all_rows_at(tick: int) -> AskState:
    return AskState(tick, _AllUnfolded(), "", None)


class _AllUnfolded(dict[str, int]):
    """A table of unfolded paths that has every path."""

    def get(self, path: str, default: Any = None, /) -> int:
        return MAX_ROWS
