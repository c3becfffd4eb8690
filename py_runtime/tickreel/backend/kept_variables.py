"""An app's variables at any tick. An app cannot go back, so those that it has passed are kept."""

import zlib
from time import perf_counter
from typing import NamedTuple

from tickreel.reel.reader import ReelFile
from tickreel.replay.playback import Playback
from tickreel.sim.crashes import crash_type
from tickreel.sim.program import Program

_MOST_BYTES = 128 * 2**20
# Before the tick that is asked for, this many are kept, or as many as are read in this time.
_NEAR_TICKS, _NEAR_SECONDS = 300, 0.5
# Slower reading would cost more than the replays that it saves.
_SECONDS_A_TICK = 0.005


class Seen(NamedTuple):
    """The variables after `tick`. `strays_at` is the first tick so far that did not match."""

    tick: int
    compressed: bytes
    strays_at: int | None
    raised: str | None

    @property
    def variables(self) -> bytes:
        return zlib.decompress(self.compressed)


class KeptVariables:
    """One replay that goes forward. After it has had to start again, it keeps every tick."""

    def __init__(self, reel: ReelFile, program: Program) -> None:
        self._reel, self._program = reel, program
        self._playback: Playback | None = None
        self._kept: dict[int, Seen] = {}
        self._size = 0
        self._has_gone_back = False
        self._cost = 0.0

    def at(self, tick: int) -> Seen:
        """Those of an earlier tick, if the app raises there."""
        if tick in self._kept:
            return self._kept[tick]
        playback, self._playback = self._playback, None  # an interrupted one is in no known state
        if playback is None or playback.tick > tick:
            self._has_gone_back |= playback is not None
            playback = Playback(self._reel, self._program)
        while playback.tick < tick and playback.running is not None:
            if playback.tick not in self._kept and self._is_worth_keeping(tick - playback.tick):
                self._keep(playback)
            playback.advance()
        self._playback = playback
        return self._kept.get(playback.tick) or self._keep(playback)

    def _is_worth_keeping(self, distance: int) -> bool:
        is_near = distance <= _NEAR_TICKS and distance * self._cost <= _NEAR_SECONDS
        return is_near or (self._has_gone_back and self._cost <= _SECONDS_A_TICK)

    def _keep(self, playback: Playback) -> Seen:
        start = perf_counter()
        variables = playback.shown()
        assert variables is not None
        # The first reading also waits for the app's process, and one may be slow by chance.
        took = perf_counter() - start
        self._cost = min(took, 2 * self._cost + _SECONDS_A_TICK / 10) * 0.2 + self._cost * 0.8
        strays_at = None if playback.mismatch is None else playback.mismatch.tick
        raised = None if playback.raised is None else crash_type(playback.raised)
        seen = Seen(playback.tick, zlib.compress(variables, 1), strays_at, raised)
        self._kept[seen.tick] = seen
        self._size += len(seen.compressed)
        while self._size > _MOST_BYTES and len(self._kept) > 2:
            self._size -= len(self._kept.pop(next(iter(self._kept))).compressed)
        return seen
