"""The states that a reel holds by itself: those it stores, and with full detail every tick's."""

import bisect
from collections import deque
from collections.abc import Iterator

from tickreel.errors import Damaged, TickreelError
from tickreel.reel.frames import Kind
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import ChangeBlock, StoredChange, TickBlock
from tickreel.reel.ticks import RecordedTick, ticks_of
from tickreel.sim.changes import Changes, Steps, apply_changes
from tickreel.sim.hashes import encode_changes, tick_digest
from tickreel.sim.values import decode, encode
from tickreel.sim.values.removed import REMOVED


def store_changes(changes: Changes) -> list[StoredChange]:
    return [
        (encode(path), None if value is REMOVED else encode(value))
        for path, value in changes.items()
    ]


def load_changes(stored: list[StoredChange]) -> Changes:
    try:
        changes = {decode(path): REMOVED if new is None else decode(new) for path, new in stored}
    except TypeError:
        changes = {None: None}  # a path that cannot be a key
    if not all(type(path) is tuple for path in changes):
        raise Damaged("a change has no path")
    return changes


class StoredStates:
    """The states that a reel holds without its program.

    Moving forward costs only the ticks in between. What fails its digest is never given.
    """

    def __init__(self, reel: ReelFile) -> None:
        self._reel = reel
        self._ticks = reel.stored_ticks()
        self._walk: _ChangeWalk | None = None

    def stored_tick_up_to(self, tick: int) -> int | None:
        position = bisect.bisect_right(self._ticks, tick)
        return self._ticks[position - 1] if position else None

    def at(self, tick: int) -> bytes | None:
        """The encoded state after `tick`, or None if the reel does not hold it."""
        if self.stored_tick_up_to(tick) == tick:
            return self._reel.stored_state(tick).state
        walk = self._walk_to(tick)
        return None if walk is None else walk.state()

    def changed_paths(self, tick: int) -> list[Steps]:
        walk = self._walk_to(tick)
        return [] if walk is None else walk.paths

    def _walk_to(self, tick: int) -> "_ChangeWalk | None":
        start = self.stored_tick_up_to(tick - 1)
        if start is None or self._reel.header.detail != "full":
            return None
        walk, self._walk = self._walk, None
        try:
            if walk is None or not start <= walk.tick <= tick:
                walk = _ChangeWalk(self._reel, start)
            while walk.tick < tick:
                walk.advance()
        except (LookupError, TickreelError):
            return None  # no verdict rests on changes, so unusable ones only cost the detail
        self._walk = walk
        return walk


class _ChangeWalk:
    """Applies each tick's changes to a stored state. Raises LookupError where it cannot."""

    def __init__(self, reel: ReelFile, start: int) -> None:
        self.tick = start
        self.paths: list[Steps] = []
        self._state = decode(reel.stored_state(start).state or b"")
        self._digests_cover_changes = reel.header.digests == "changes"
        self._ticks = _ticks_with_changes(reel, reel.offset_of(start))
        self._recorded: RecordedTick | None = None

    def advance(self) -> None:
        self._recorded, stored = next(self._ticks, (None, None))
        self.tick += 1
        if self._recorded is None or self._recorded.number != self.tick or stored is None:
            raise LookupError(self.tick)
        changes = load_changes(stored)
        if self._digests_cover_changes and not self._has_digest(encode_changes(changes)):
            raise LookupError(self.tick)
        self.paths = list(changes)
        self._state = apply_changes(self._state, changes)

    def state(self) -> bytes | None:
        try:
            state = encode(self._state)
        except TickreelError:
            return None
        return state if self._digests_cover_changes or self._has_digest(state) else None

    def _has_digest(self, covered: bytes) -> bool:
        tick = self._recorded
        assert tick is not None
        return tick_digest(covered, tick.requests, tick.cancels) == tick.digest


def _ticks_with_changes(
    reel: ReelFile, offset: int
) -> Iterator[tuple[RecordedTick, list[StoredChange] | None]]:
    waiting: deque[RecordedTick] = deque()
    for head in reel.heads(offset):
        record = reel.record(head) if head.kind in (Kind.TICKS, Kind.CHANGES) else None
        if isinstance(record, TickBlock):
            waiting.extend(ticks_of(record))
        elif isinstance(record, ChangeBlock):
            for number, stored in enumerate(record.ticks, record.first):
                if not waiting or waiting[0].number != number:
                    return
                yield waiting.popleft(), stored
