"""A reel as the sequence that replay follows: ticks with their answers, and checkpoints."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Any

from tickreel.errors import Damaged, UsageError
from tickreel.reel.frames import OPTIONAL
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Crash, TickBlock, Unfinished
from tickreel.sim.hashes import DIGEST_SIZE, Checkpoint, tick_digest
from tickreel.sim.jobs import Answer, Request
from tickreel.sim.values import decode_many


@dataclass(slots=True)
class RecordedTick:
    """`answers` are those that arrived in time for this tick, `delivered` the ids it was given."""

    number: int
    digest: bytes
    inputs: list[Any]
    dt: float | None
    answers: Sequence[Answer] = ()
    delivered: Sequence[int] = ()
    requests: Sequence[Request] = ()
    cancels: Sequence[int] = ()
    crash: Crash | None = None


@dataclass(slots=True)
class Undelivered:
    """The answers that were still waiting when the reel ended."""

    answers: list[Answer]


Entry = RecordedTick | Checkpoint | Undelivered


def check_tick(tick: int, first: int, last: int) -> None:
    if not hasattr(tick, "__index__") or not first <= tick <= last:
        raise UsageError(f"The reel has no tick {tick!r}; it goes from {first} to {last}.")


def entries_after(reel: ReelFile, tick: int) -> Iterator[Entry]:
    """The ticks after `tick`, which must be the baseline or a stored state, in unbroken order.

    Each checkpoint follows its tick. Unless `tick` is the baseline, its own comes first.
    """
    entries = _entries_from(reel, reel.offset_before(tick))
    if tick != reel.baseline.tick:
        start, last = reel.offset_of(tick), None
        for offset, entry in entries:
            if offset == start and isinstance(entry, Checkpoint):
                _check_digest(reel, entry, last, offset)
                yield entry
                break
            if isinstance(entry, RecordedTick):
                last = entry
        else:
            raise Damaged("the index does not lead to a stored state", start)
    for _, entry in entries:
        yield entry


def entries_beyond(reel: ReelFile, tick: int) -> Iterator[Entry]:
    """Like `entries_after`, for any tick of the reel, and without that tick's checkpoint."""
    start = max((each for each in reel.stored_ticks() if each <= tick), default=reel.baseline.tick)

    def is_behind(entry: Entry) -> bool:
        if isinstance(entry, Undelivered):
            return False
        return (entry.number if isinstance(entry, RecordedTick) else entry.tick) <= tick

    return dropwhile(is_behind, entries_after(reel, start))


def ticks_with_checkpoints(
    reel: ReelFile, start: int
) -> Iterator[tuple[RecordedTick, Checkpoint | None]]:
    """The ticks beyond `start`, each with its checkpoint if it has one."""
    tick, checkpoint = None, None
    for entry in entries_beyond(reel, start):
        if isinstance(entry, Checkpoint):
            checkpoint = entry
            continue
        if tick is not None:
            yield tick, checkpoint
        tick = entry if isinstance(entry, RecordedTick) else None
        checkpoint = None


def _entries_from(reel: ReelFile, offset: int) -> Iterator[tuple[int, Entry]]:
    """Entries with their frames' offsets, from the end of the baseline or from a checkpoint."""
    waiting = _Waiting()
    last = reel.baseline.tick if offset == reel.body_offset else None
    for head in reel.heads(offset):
        if head.kind & OPTIONAL:
            continue  # replay depends on none of these
        record = reel.record(head)
        if isinstance(record, Answer):
            waiting.add(record, head.offset)
        elif isinstance(record, Checkpoint):
            if last not in (None, record.tick):
                raise Damaged("a checkpoint is out of order", head.offset)
            last = record.tick
            yield head.offset, record
        elif isinstance(record, TickBlock | Crash):
            for recorded in ticks_of(record):
                if recorded.number - 1 != last:
                    raise Damaged(f"tick {recorded.number:,} is out of order", head.offset)
                last = recorded.number
                if waiting.heap:
                    recorded.answers = waiting.take(last)
                waiting.just_cancelled = recorded.cancels
                yield head.offset, recorded
    yield reel.end, Undelivered(waiting.take(math.inf))


def _check_digest(
    reel: ReelFile, start: Checkpoint, tick: RecordedTick | None, offset: int
) -> None:
    """A state that is restored never runs its tick, so nothing else would compare its digest."""
    if start.state is None or reel.header.digests != "state":
        return
    if tick is None or tick_digest(start.state, tick.requests, tick.cancels) != tick.digest:
        raise Damaged("a stored state does not have its tick's digest", offset)


def ticks_of(record: TickBlock | Crash) -> list[RecordedTick]:
    if isinstance(record, Crash):
        [inputs] = _inputs(record.inputs, 1)
        return [
            RecordedTick(record.tick, b"", inputs, record.dt, (), record.delivered, crash=record)
        ]

    ticks = []
    for index, inputs in enumerate(_inputs(record.inputs, record.count)):
        digest = record.digests[index * DIGEST_SIZE : (index + 1) * DIGEST_SIZE]
        ticks.append(RecordedTick(record.first + index, digest, inputs, record.dts.get(index)))
    for events in record.jobs:
        tick = ticks[events.index]
        tick.delivered = events.delivered
        tick.requests = events.requests
        tick.cancels = events.cancels
    return ticks


def unfinished_tick(record: Unfinished, waiting: Sequence[Answer] = ()) -> RecordedTick:
    """It has no digest. `waiting` are the answers that were left when the reel ended."""
    [inputs] = _inputs(record.inputs, 1)
    answers = [answer for answer in waiting if answer.due == record.tick]
    return RecordedTick(record.tick, b"", inputs, record.dt, answers, record.delivered)


def _inputs(data: bytes, count: int) -> list[list[Any]]:
    lists = decode_many(data, count)
    if type(lists) is not list or set(map(type, lists)) != {list}:
        raise Damaged("a tick's inputs are not a list")
    return lists


class _Waiting:
    """The answers that have been read and whose tick has not come."""

    def __init__(self) -> None:
        self.heap: list[tuple[int, int, Answer]] = []
        self.just_cancelled: Sequence[int] = ()

    def add(self, answer: Answer, offset: int) -> None:
        heapq.heappush(self.heap, (answer.due, offset, answer))

    def take(self, number: float) -> list[Answer]:
        """Removes the answers due by tick `number`, and returns them in id order."""
        due = []
        while self.heap and self.heap[0][0] <= number:
            due.append(heapq.heappop(self.heap)[2])
        # An answer can arrive during the very tick that cancels its job.
        cancelled = set(self.just_cancelled)
        kept = [answer for answer in due if answer.id not in cancelled]
        return sorted(kept, key=lambda answer: answer.id)
