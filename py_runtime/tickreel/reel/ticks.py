"""A reel as the sequence that replay follows: ticks with their answers, and checkpoints."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tickreel.errors import Damaged
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import Crash, TickBlock
from tickreel.sim.hashes import DIGEST_SIZE, Checkpoint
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


def entries_after(reel: ReelFile, tick: int) -> Iterator[Entry]:
    """Everything that follows the state at `tick`, which must be the baseline or a stored state."""
    waiting = _Waiting()
    for head in reel.heads(reel.offset_before(tick)):
        record = reel.record(head)
        if isinstance(record, Answer):
            waiting.add(record, head.offset)
        elif isinstance(record, Checkpoint):
            if record.tick >= tick:
                yield record
        elif isinstance(record, TickBlock | Crash):
            for recorded in ticks_of(record):
                if waiting.heap:
                    recorded.answers = waiting.take(recorded.number)
                waiting.just_cancelled = recorded.cancels
                if recorded.number > tick:
                    yield recorded
    yield Undelivered(waiting.take(math.inf))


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
