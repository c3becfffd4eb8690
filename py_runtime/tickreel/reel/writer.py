"""Appends frames to a reel."""

import contextlib
import errno
import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import cast

import msgspec

from tickreel.errors import BadValue, Damaged, Unsupported, WriteFailed
from tickreel.outside.calls.events import Answered, Arrived, Asked, Event, Woke
from tickreel.reel import limits, tail
from tickreel.reel.calls import RequestPacker
from tickreel.reel.dependencies import Dependencies
from tickreel.reel.drafts import create_failed, sync
from tickreel.reel.frames import HEAD_SIZE, Kind, pack_frame, preamble
from tickreel.reel.output import Output
from tickreel.reel.records import (
    INDEX_ENTRY,
    NO_SCREEN,
    SEAL_TAIL,
    CallBlock,
    ChangeBlock,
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
from tickreel.sim.hashes import HASH_SIZE, Checkpoint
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


class ReelWriter:
    """The writer of one reel.

    It is not thread-safe. Ticks and notes wait in memory until `flush`; any other record flushes
    them first, so the file is in the order in which things happened. Once `begin_tick` is used, the
    file holds them meanwhile in its tail. After a failed write, every call fails. A file that is
    replaced comes back unless the new reel gets a tick and no write fails.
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
        self.path = path
        self.last_tick = baseline.tick
        self.is_full = False
        self._first_tick = baseline.tick
        self._size = 0
        self._hash = hashlib.blake2b(digest_size=HASH_SIZE)
        self._index: list[tuple[int, int]] = []
        self._next_state_tick = 0
        self._failure: WriteFailed | None = None
        self._notes: list[Note] = []
        self._requests = RequestPacker()
        self._pending = {request.id for request in baseline.pending}
        self._waiting_bytes = 0
        self._changes: ChangeBlock | None = None
        self._ticks_in_tail = self._calls_in_tail = 0
        self._start_block()
        self._begun: Unfinished | None = None
        self._keeps_tail = False
        self._has_marker = False
        self._has_crash = False

        if not self._may_store(baseline):
            if baseline.tick > 0:
                raise BadValue("state", "is too large to store, so a reel cannot start mid-run")
            baseline = baseline.hash_only()
        header_frame = _frame(Kind.HEADER, header)
        self._output = Output(path, replace=replace)
        self._append(preamble(header.format) + header_frame)
        self._append_checkpoint(Kind.LEAD_IN if lead_in else Kind.BASELINE, baseline)

    def end_lead_in(self, baseline: Checkpoint) -> None:
        self.flush()
        self._index.clear()
        self._append_checkpoint(
            Kind.BASELINE, baseline if self._may_store(baseline) else baseline.hash_only()
        )

    @property
    def is_at_start(self) -> bool:
        return self.last_tick == self._first_tick

    @property
    def is_empty_replacement(self) -> bool:
        """Whether closing now would leave the older file in place of this one."""
        return self._output.replaces and self.is_at_start

    def begin_tick(
        self, inputs: bytes, dt: float | None, delivered: Sequence[int], readings: bytes = b""
    ) -> None:
        """Writes a tick's causes, and all before them, in case the process dies in its step."""
        self._begun = Unfinished(self.last_tick + 1, inputs, dt, list(delivered), readings)
        self.save((Kind.UNFINISHED, self._begun))

    def save(self, *more: tuple[Kind, object]) -> None:
        """Like `write_tail`, and from now on the file has its name and keeps a tail."""
        self.write_tail(*more)
        if not self._keeps_tail:
            self._keeps_tail = True
            try:
                self._output.take_name()
            except OSError as error:
                raise self._fail(error) from None

    def write_tail(self, *more: tuple[Kind, object]) -> None:
        """Adds the waiting ticks that the tail lacks to it, and then these records."""
        if self._failure is not None:
            raise self._failure
        records = [*self._ticks_from(self._ticks_in_tail), *more]
        if len(self._calls) > self._calls_in_tail:
            records.insert(0, (Kind.CALLS, CallBlock(self._calls[self._calls_in_tail :])))
            self._calls_in_tail = len(self._calls)
        self._ticks_in_tail = len(self._digests)
        data = b"".join([tail.pack_entry(kind, record, self._size) for kind, record in records])
        if not self._has_marker:
            data, self._has_marker = tail.MARKER + data, True
        try:
            self._write(data)
        except OSError as error:
            raise self._fail(error) from None

    def add_tick(self, digest: bytes, inputs: bytes, dt: float | None) -> None:
        if self._failure is not None:
            raise self._failure
        self._waiting_bytes += len(inputs)
        if self._waiting_bytes > BLOCK_BYTES or len(self._digests) == limits.MAX_BLOCK_TICKS:
            self.flush()
            self._waiting_bytes = len(inputs)
        if dt is not None:
            self._dts[len(self._digests)] = dt
        self._digests.append(digest)
        self._inputs.append(inputs)
        self.last_tick += 1
        self._begun = None
        if self.last_tick - self._first_tick >= limits.MAX_TICKS:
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
        if self._waiting_bytes + size > BLOCK_BYTES:
            self.flush()
        self.add_tick(digest, inputs, dt)
        self._waiting_bytes += size
        index = len(self._digests) - 1
        self._jobs.append(JobEvents(index, list(delivered), list(requests), list(cancels)))
        self._pending.update(request.id for request in requests)
        self._pending.difference_update(delivered, cancels)

    def end_episode(self) -> None:
        """With the tick that was added last."""
        self._episode_ends.append(len(self._digests) - 1)

    def add_readings(self, readings: bytes, screen: bytes | None) -> None:
        """Those of an app's tick that was added last."""
        self._readings.append(readings)
        self._screens.append(screen or NO_SCREEN)
        self._waiting_bytes += len(readings)

    def add_first_contents(self, contents: FirstContents) -> None:
        self.flush()
        self._append(_frame(Kind.FIRST_CONTENTS, contents))

    def add_changes(self, changes: list[StoredChange] | None) -> None:
        """Those of the tick that was added last."""
        size = sum(len(path) + len(value or b"") + _CHANGE_BYTES for path, value in changes or ())
        parts = (part for change in changes or () for part in change if part)
        if size > wire.MAX_VALUE_BYTES or self._is_withheld(parts):
            changes, size = None, 0
        if self._changes is None:
            self._changes = ChangeBlock(self.last_tick, [])
        self._changes.ticks.append(changes)
        self._waiting_bytes += size
        if self._waiting_bytes > BLOCK_BYTES:
            self.flush()

    def add_note(self, note: Note) -> None:
        self._notes.append(note)
        self._waiting_bytes += len(note.text) + _RECORD_BYTES
        if self._waiting_bytes > BLOCK_BYTES:
            self.flush()
        elif self._keeps_tail:
            self.write_tail((Kind.NOTES, [note]))

    def add_call_event(self, event: Event) -> None:
        """The file has it when this returns, unless it only tells of a wait."""
        size = _RECORD_BYTES
        if isinstance(event, Asked):
            pieces = self._requests.pack(b"".join(cast(list[bytes], event.request)), self._size)
            event = msgspec.structs.replace(event, request=pieces)
            size += sum(len(each) for each in pieces)
        elif isinstance(event, Answered | Arrived):
            size += len(event.value)
        if self._waiting_bytes + size > BLOCK_BYTES:
            self.flush()
        self._calls.append(event)
        self._waiting_bytes += size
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
        frames = b"".join([_frame(kind, record) for kind, record in self._ticks_from(0)])
        if self._calls:
            frames = _frame(Kind.CALLS, CallBlock(self._calls)) + frames
        if self._notes:
            frames += _frame(Kind.NOTES, self._notes)
        self._notes = []
        self._start_block()
        self._append(frames)

    def seal(
        self,
        ending: Ending,
        final: Checkpoint | None,
        crash: Crash | None = None,
        failure: Failure | None = None,
    ) -> None:
        begun, self._begun = self._begun, None
        self._has_crash = crash is not None
        self.flush()
        self.drop_tail()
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
        self._hash.update(body)
        end = SEAL_TAIL.pack(self._hash.digest(), self._size)
        self._append(pack_frame(Kind.SEAL, body + end, compress=False))
        self.commit()
        self.close()

    def drop_tail(self) -> None:
        """Cuts off what earlier tails have left. Call it after `flush`."""
        if self._has_marker and self._begun is None:
            try:
                self._output.file.truncate(self._size)
                self._output.file.seek(self._size)
            except OSError as error:
                raise self._fail(error) from None
            self._has_marker = False

    def commit(self) -> None:
        """Waits until the disk has the file, and then deletes the one that it replaces."""
        if self._failure is not None:
            raise self._failure
        try:
            sync(self._output.file.fileno())
            if not self.is_empty_replacement:
                self._output.keep()
        except OSError as error:
            raise self._fail(error) from None

    def move_to(self, path: Path) -> None:
        """Gives a draft its name."""
        self.flush()
        try:
            self._output.rename(path)
        except OSError as error:
            raise create_failed(path, error) from None
        self.path = path

    def close(self) -> None:
        if not self._output.file.closed and self._output.replaces:
            if self.is_empty_replacement:
                self._output.put_back(keep_draft=self._has_crash)
            else:
                with contextlib.suppress(WriteFailed):
                    self.commit()
        self._output.close()

    def leave(self) -> None:
        """Closes a forked child's copy of the file, and changes nothing in it."""
        self._output.close()

    def _may_store(self, checkpoint: Checkpoint) -> bool:
        return _fits(checkpoint) and not self._is_withheld([checkpoint.state or b""])

    def _is_withheld(self, values: Iterable[bytes]) -> bool:
        return self._withholds is not None and self._withholds(list(values))

    def _start_block(self) -> None:
        self._digests: list[bytes] = []
        self._inputs: list[bytes] = []
        self._dts: dict[int, float] = {}
        self._jobs: list[JobEvents] = []
        self._episode_ends: list[int] = []
        self._readings: list[bytes] = []
        self._screens: list[bytes] = []
        self._calls: list[Event] = []
        self._calls_in_tail = 0
        self._changes = None
        self._waiting_bytes = 0
        self._ticks_in_tail = 0

    def _ticks_from(self, start: int) -> list[tuple[Kind, object]]:
        """The records of the waiting ticks, from the one at this index on."""
        count = len(self._digests) - start
        if not count:
            return []
        first, dts, jobs = self.last_tick - count + 1, self._dts, self._jobs
        block = first, b"".join(self._digests[start:]), b"".join(self._inputs[start:])
        if not (dts or jobs or self._episode_ends or self._readings or self._changes):
            return [(Kind.TICKS, block)]  # the same, and quicker
        if start and dts:
            dts = {index: dts[start + index] for index in range(count) if start + index in dts}
        if start and jobs:
            later = [each for each in jobs[-count:] if each.index >= start]
            jobs = [msgspec.structs.replace(each, index=each.index - start) for each in later]
        ends = [index - start for index in self._episode_ends[-count:] if index >= start]
        is_even = len(dts) == count > 1 and len(set(dts.values())) == 1
        screens = b"".join(self._screens[start:])
        rest: list[object] = [dts[0] if is_even else dts, jobs, ends]
        rest += b"".join(self._readings[start:]), screens if any(screens) else b""
        while rest and rest[-1] in (b"", [], {}):
            rest.pop()
        records: list[tuple[Kind, object]] = [(Kind.TICKS, (*block, *rest))]  # a TickBlock
        if self._changes is not None:
            records.append((Kind.CHANGES, ChangeBlock(first, self._changes.ticks[start:])))
        return records

    def _append_checkpoint(self, kind: Kind, checkpoint: Checkpoint) -> None:
        frame = _frame(kind, checkpoint)
        if checkpoint.state is not None:
            self._index.append((checkpoint.tick, self._size))
            if (size := len(frame) + _PENDING_BYTES * len(checkpoint.pending)) > SMALL_STATE_BYTES:
                self._next_state_tick = checkpoint.tick + size // STATE_BUDGET_BYTES_A_TICK
        self._append(frame)

    def _append(self, data: bytes) -> None:
        if self._failure is not None:
            raise self._failure
        if not data:
            return
        try:
            if self._size + len(data) > limits.MAX_FILE_BYTES:
                raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
            if self._has_marker:
                self._overwrite_tail(data)
            else:
                self._write(data)
        except OSError as error:
            raise self._fail(error) from None
        self._hash.update(data)
        self._size += len(data)
        if self._size > limits.MAX_FILE_BYTES - _RESERVE_BYTES:
            self.is_full = True

    def _overwrite_tail(self, frames: bytes) -> None:
        """Writes frames in place of the tail, and after them a new one with any running tick."""
        file, start = self._output.file, self._size
        data = frames + tail.MARKER
        if self._begun is not None:
            data += tail.pack_entry(Kind.UNFINISHED, self._begun, start + len(frames))
        if start % tail.PAGE_BYTES + len(data) <= tail.PAGE_BYTES:
            file.seek(start)
            self._write(data)
            return
        # A kill can stop a write between two pages. While the marker stands, that is no damage.
        file.seek(start + HEAD_SIZE)
        self._write(data[HEAD_SIZE:])
        file.seek(start)
        self._write(data[:HEAD_SIZE])
        file.seek(start + len(data))

    def _write(self, data: bytes) -> None:
        unwritten = memoryview(data)
        while unwritten:
            unwritten = unwritten[self._output.file.write(unwritten) :]

    def _fail(self, error: OSError) -> WriteFailed:
        kept = "The reel keeps the ticks that reached it, and opens as incomplete."
        if self._output.replaces:
            draft = self._output.put_back(keep_draft=self.last_tick > self._first_tick)
            kept = "The file that was there is kept"
            kept += "." if draft is None else f", and the ticks that were written are in {draft}."
        self._output.close()
        cause = "the disk is full" if error.errno == errno.ENOSPC else str(error.strerror).lower()
        message = f"Cannot write to {self.path}: {cause}. {kept}"
        self._failure = WriteFailed(message, str(self.path), error.errno)
        return self._failure


def _frame(kind: Kind, record: object) -> bytes:
    payload = msgspec.msgpack.encode(record)
    if len(payload) > limits.MAX_FRAME_BYTES or wire.too_many_values(payload):
        raise BadValue(kind.name.lower(), "would make a frame that is past the limits of a reel")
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
