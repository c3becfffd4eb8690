"""Decides which frames a reel gets, and when."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import cast

import msgspec

from tickreel.errors import BadValue, Damaged, Unsupported
from tickreel.outside.calls.events import Answered, Arrived, Asked, Event, Woke
from tickreel.reel import limits
from tickreel.reel.appending import Appender
from tickreel.reel.blocks import OpenBlock
from tickreel.reel.calls import RequestPacker
from tickreel.reel.dependencies import Dependencies
from tickreel.reel.frames import Kind, pack_frame, preamble
from tickreel.reel.records import (
    INDEX_ENTRY,
    NO_SCREEN,
    SEAL_TAIL,
    Crash,
    Ending,
    Failure,
    FirstContents,
    Header,
    JobEvents,
    Note,
    Seal,
    StoredChange,
    Unfinished,
)
from tickreel.sim.hashes import DIGEST_SIZE, Checkpoint
from tickreel.sim.jobs import Answer, Request
from tickreel.sim.values import decode, wire

BLOCK_BYTES = 256 * 1024
# States up to this size are stored at every checkpoint, larger ones as the budget allows.
SMALL_STATE_BYTES = 56 * 1024
STATE_BUDGET_BYTES_A_TICK = 128
# What a pending request counts for besides. It packs into a few bytes, and is slower to read.
_PENDING_BYTES = 48
# Room for one more tick, the final checkpoint and the seal.
_RESERVE_BYTES = 4 * limits.MAX_FRAME_BYTES
# More than a record's own fields take, so that a frame within the byte limit has few enough values.
_RECORD_BYTES = 128
_CHANGE_BYTES = 64
_FEW_DIGEST_BYTES = 64


class ReelWriter:
    """The writer of one reel.

    It is not thread-safe. Ticks and notes wait in memory until `flush`; any other record flushes
    them first, so the file is in the order in which things happened. Once `begin_tick` is used, the
    file holds them meanwhile in its tail. After a failed write, every call fails.
    """

    def __init__(
        self,
        path: Path,
        header: Header,
        baseline: Checkpoint,
        *,
        replace: bool = False,
        lead_in: bool = False,
        withholds: Callable[[list[bytes]], bool] | None = None,
    ) -> None:
        """Of a state or change for which `withholds` is true, only the hash is stored."""
        self._withholds = withholds
        self.last_tick = baseline.tick
        self.is_full = False
        self._last_possible_tick = baseline.tick + limits.MAX_TICKS
        self._index: list[tuple[int, int]] = []
        self._next_state_tick = 0
        self._requests = RequestPacker()
        self._pending = {request.id for request in baseline.pending}
        self._block = OpenBlock(baseline.tick + 1)
        self._has_crash = False

        if not self._may_store(baseline):
            if baseline.tick > 0:
                raise BadValue("state", "is too large to store, so a reel cannot start mid-run")
            baseline = baseline.hash_only()
        header_frame = _frame(Kind.HEADER, header)
        self.file = Appender(path, replace=replace)
        self._append(preamble(header.format) + header_frame)
        self._append_checkpoint(Kind.LEAD_IN if lead_in else Kind.BASELINE, baseline)

    def end_lead_in(self, baseline: Checkpoint) -> None:
        self.flush()
        self._index.clear()
        self._append_checkpoint(
            Kind.BASELINE, baseline if self._may_store(baseline) else baseline.hash_only()
        )

    def begin_tick(
        self, inputs: bytes, dt: float | None, delivered: Sequence[int], readings: bytes = b""
    ) -> None:
        """Writes a tick's causes, and all before them, in case the process dies in its step."""
        self.file.begun = begun = Unfinished(self.last_tick + 1, inputs, dt, [*delivered], readings)
        self.save((Kind.UNFINISHED, begun))

    def save(self, *more: tuple[Kind, object]) -> None:
        """Adds what the tail lacks to it, and then these records."""
        self.file.add_to_tail([*self._block.for_tail(), *more])
        if not self.file.keeps_tail:
            self.file.keep_tail()

    def add_tick(self, digest: bytes, inputs: bytes, dt: float | None) -> None:
        block, file = self._block, self.file
        if file.failure is not None:
            raise file.failure
        if block.size + len(inputs) > BLOCK_BYTES or len(block.digests) == limits.MAX_BLOCK_TICKS:
            self.flush()
            block = self._block
        if dt is not None:
            block.dts[len(block.digests)] = dt
        block.size += len(inputs)
        block.digests.append(digest)
        block.inputs.append(inputs)
        file.begun, file.has_ticks = None, True
        self.last_tick += 1
        if self.last_tick >= self._last_possible_tick:
            self.is_full = True

    def add_tick_with_jobs(
        self,
        digest: bytes,
        inputs: bytes,
        dt: float | None,
        delivered: Sequence[int],
        requests: Sequence[Request],
        cancels: Sequence[int],
    ) -> None:
        size = _size_of(requests)
        if size + len(inputs) > wire.MAX_VALUE_BYTES:
            limit = wire.MAX_VALUE_BYTES >> 20
            raise BadValue("requests", f"of one tick are larger than the limit of {limit} MiB")
        if self._block.size + size > BLOCK_BYTES:
            self.flush()
        self.add_tick(digest, inputs, dt)
        self._block.size += size
        index = len(self._block.digests) - 1
        self._block.jobs.append(JobEvents(index, list(delivered), list(requests), list(cancels)))
        self._pending.update(request.id for request in requests)
        self._pending.difference_update(delivered, cancels)

    def end_episode(self) -> None:
        """With the tick that was added last."""
        self._block.episode_ends.append(len(self._block.digests) - 1)

    def add_readings(self, readings: bytes, screen: bytes | None) -> None:
        """Those of an app's tick that was added last."""
        self._block.readings.append(readings)
        self._block.screens.append(screen or NO_SCREEN)
        self._block.size += len(readings)

    def add_first_contents(self, contents: FirstContents) -> None:
        self.flush()
        self._append(_frame(Kind.FIRST_CONTENTS, contents))

    def add_changes(self, changes: list[StoredChange] | None) -> None:
        """Those of the tick that was added last."""
        size = sum(len(path) + len(value or b"") + _CHANGE_BYTES for path, value in changes or ())
        parts = (part for change in changes or () for part in change if part)
        if size > wire.MAX_VALUE_BYTES or self._is_withheld(parts):
            changes, size = None, 0
        self._block.changes.append(changes)
        self._block.size += size
        if self._block.size > BLOCK_BYTES:
            self.flush()

    def add_note(self, note: Note) -> None:
        self._block.notes.append(note)
        self._block.size += len(note.text) + _RECORD_BYTES
        if self._block.size > BLOCK_BYTES:
            self.flush()
        elif self.file.keeps_tail:
            self.save((Kind.NOTES, [note]))

    def add_call_event(self, event: Event) -> None:
        """The file has it when this returns, unless it only tells of a wait."""
        size = _RECORD_BYTES
        if isinstance(event, Asked):
            pieces = self._requests.pack(b"".join(cast(list[bytes], event.request)), self.file.size)
            event = msgspec.structs.replace(event, request=pieces)
            size += sum(len(each) for each in pieces)
        elif isinstance(event, Answered | Arrived):
            size += len(event.value)
        if self._block.size + size > BLOCK_BYTES:
            self.flush()
        self._block.calls.append(event)
        self._block.size += size
        if size > BLOCK_BYTES:
            self.flush()
        elif not isinstance(event, Woke):
            self.save()

    def add_answer(self, answer: Answer) -> None:
        self.flush()
        self._append(_frame(Kind.ANSWER, answer))

    def add_dependencies(self, later: Dependencies) -> None:
        self.flush()
        self._append(_frame(Kind.DEPENDENCIES, later))

    def takes_state_at(self, tick: int) -> bool:
        """Whether a checkpoint there may have more than its hash."""
        return tick >= self._next_state_tick and len(self._index) < limits.MAX_STORED_STATES - 1

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        self.flush()
        if not (self.takes_state_at(checkpoint.tick) and self._may_store(checkpoint)):
            checkpoint = checkpoint.hash_only()
        self._append_checkpoint(Kind.CHECKPOINT, checkpoint)

    def add_final_checkpoint(self, final: Checkpoint) -> None:
        """It has its state, however large the last one was."""
        self.flush()
        if not (self._index and self._index[-1][0] == final.tick):
            self._append_checkpoint(
                Kind.CHECKPOINT, final if self._may_store(final) else final.hash_only()
            )

    def flush(self) -> None:
        """Writes the waiting ticks and notes as frames."""
        frames = b"".join([_frame(kind, record) for kind, record in self._block.for_frames()])
        self._block = OpenBlock(self.last_tick + 1)
        self._append(frames)

    def seal(
        self,
        ending: Ending,
        final: Checkpoint | None,
        crash: Crash | None = None,
        failure: Failure | None = None,
    ) -> None:
        file = self.file
        begun, file.begun = file.begun, None
        self._has_crash = crash is not None
        self.flush()
        file.drop_tail()
        if final is not None:
            self.add_final_checkpoint(final)
        if crash is not None:
            self._append(_frame(Kind.CRASH, crash))
        elif failure is not None:
            self._append(_frame(Kind.FAILURE, failure))
            if begun is not None:
                self._append(_frame(Kind.UNFINISHED, begun))

        index = b"".join(INDEX_ENTRY.pack(*entry) for entry in self._index)
        body = msgspec.msgpack.encode(Seal(ending, self.last_tick, sorted(self._pending), index))
        file.hash.update(body)
        end = SEAL_TAIL.pack(file.hash.digest(), file.size)
        self._append(pack_frame(Kind.SEAL, body + end, compress=False))
        file.commit()
        self.close()

    def close(self) -> None:
        self.file.close(keep_draft=self._has_crash)

    def _may_store(self, checkpoint: Checkpoint) -> bool:
        return _fits(checkpoint) and not self._is_withheld([checkpoint.state or b""])

    def _is_withheld(self, values: Iterable[bytes]) -> bool:
        return self._withholds is not None and self._withholds(list(values))

    def _append_checkpoint(self, kind: Kind, checkpoint: Checkpoint) -> None:
        frame = _frame(kind, checkpoint)
        if checkpoint.state is not None:
            self._index.append((checkpoint.tick, self.file.size))
            if (size := len(frame) + _PENDING_BYTES * len(checkpoint.pending)) > SMALL_STATE_BYTES:
                self._next_state_tick = checkpoint.tick + size // STATE_BUDGET_BYTES_A_TICK
        self._append(frame)

    def _append(self, frames: bytes) -> None:
        self.file.append(frames)
        if self.file.size > limits.MAX_FILE_BYTES - _RESERVE_BYTES:
            self.is_full = True


def _frame(kind: Kind, record: object) -> bytes:
    payload = msgspec.msgpack.encode(record)
    if len(payload) > limits.MAX_FRAME_BYTES or wire.too_many_values(payload):
        raise BadValue(kind.name.lower(), "would make a frame that is past the limits of a reel")
    if kind is Kind.TICKS:
        digests = cast(tuple[int, bytes], record)[1]
        if len({*memoryview(digests).cast("I")}) * DIGEST_SIZE == len(digests) > _FEW_DIGEST_BYTES:
            return pack_frame(kind, payload, noise=payload.index(digests) + len(digests))
    return pack_frame(kind, payload)


def _size_of(requests: Sequence[Request]) -> int:
    """At least the bytes that these requests take in a frame."""
    labels = sum(len(item.job) + len(item.revision) + len(item.actor or "") for item in requests)
    return sum(len(item.payload) + _RECORD_BYTES for item in requests) + 4 * labels


def _fits(checkpoint: Checkpoint) -> bool:
    """Whether a reader could decode this state. If not, its hash still proves equality."""
    if checkpoint.state is None:
        return False
    if _size_of(checkpoint.pending) + len(checkpoint.state) > wire.MAX_VALUE_BYTES:
        return False
    try:
        decode(checkpoint.state)
    except Unsupported:
        return False
    except Damaged:  # the quick encoder does not compare keys
        problem = "has a dict with two keys that are stored alike, such as enums with one value"
        raise BadValue("state", problem) from None
    return True
