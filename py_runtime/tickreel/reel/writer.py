"""Appends frames to a reel."""

import errno
import hashlib
import io
import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from tickreel.errors import BadValue, Damaged, Unsupported, UsageError, WriteFailed
from tickreel.reel import limits
from tickreel.reel.frames import Kind, pack_frame, preamble
from tickreel.reel.records import (
    INDEX_ENTRY,
    SEAL_TAIL,
    ChangeBlock,
    Crash,
    Ending,
    Header,
    JobEvents,
    Note,
    Seal,
    StoredChange,
)
from tickreel.sim.hashes import HASH_SIZE, Checkpoint
from tickreel.sim.jobs import Answer, Request
from tickreel.sim.values import decode, wire

BLOCK_BYTES = 256 * 1024
# States up to this size are stored at every checkpoint, larger ones as the budget allows.
SMALL_STATE_BYTES = 56 * 1024
STATE_BUDGET_BYTES_A_TICK = 128
# Room for one more tick, the final checkpoint and the seal.
_RESERVE_BYTES = 4 * limits.MAX_FRAME_BYTES
# More than a record's own fields take, so that a frame within the byte limit has few enough values.
_RECORD_BYTES = 128
_CHANGE_BYTES = 64


class ReelWriter:
    """Writes one reel from its baseline to its seal. It is not thread-safe.

    Ticks and notes wait in memory until `flush`; any other record flushes them first, so the
    file is in the order in which things happened. After a failed write, every call fails.
    """

    def __init__(
        self, path: Path, header: Header, baseline: Checkpoint, *, replace: bool = False
    ) -> None:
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
        self._pending = {request.id for request in baseline.pending}
        self._waiting_bytes = 0
        self._changes: ChangeBlock | None = None
        self._start_block()

        if not _fits(baseline):
            if baseline.tick > 0:
                raise BadValue("state", "is too large to store, so a reel cannot start mid-run")
            baseline = baseline.hash_only()
        header_frame = _frame(Kind.HEADER, header)
        self._file = _create(path, replace)
        self._append(preamble(header.format) + header_frame)
        self._append_checkpoint(Kind.BASELINE, baseline)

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

    def add_changes(self, changes: list[StoredChange] | None) -> None:
        """Those of the tick that was added last."""
        size = sum(len(path) + len(value or b"") + _CHANGE_BYTES for path, value in changes or ())
        if size > wire.MAX_VALUE_BYTES:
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

    def add_answer(self, answer: Answer) -> None:
        self.flush()
        self._append(_frame(Kind.ANSWER, answer))

    def add_checkpoint(self, checkpoint: Checkpoint) -> None:
        self.flush()
        in_budget = checkpoint.tick >= self._next_state_tick
        has_room = len(self._index) < limits.MAX_STORED_STATES - 1
        if not (in_budget and has_room and _fits(checkpoint)):
            checkpoint = checkpoint.hash_only()
        self._append_checkpoint(Kind.CHECKPOINT, checkpoint)

    def flush(self) -> None:
        """Hands the waiting ticks and notes to the operating system."""
        frames = b""
        if self._digests:
            first = self.last_tick - len(self._digests) + 1
            digests, inputs = b"".join(self._digests), b"".join(self._inputs)
            rarer = (self._dts, self._jobs) if self._dts or self._jobs else ()
            frames += _frame(Kind.TICKS, (first, digests, inputs, *rarer))  # a TickBlock
        if self._changes is not None:
            frames += _frame(Kind.CHANGES, self._changes)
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
    ) -> None:
        self.flush()
        if final is not None and not (self._index and self._index[-1][0] == final.tick):
            self._append_checkpoint(Kind.CHECKPOINT, final if _fits(final) else final.hash_only())
        if crash is not None:
            self._append(_frame(Kind.CRASH, crash))

        index = b"".join(INDEX_ENTRY.pack(*entry) for entry in self._index)
        body = msgspec.msgpack.encode(Seal(ending, self.last_tick, sorted(self._pending), index))
        self._hash.update(body)
        tail = SEAL_TAIL.pack(self._hash.digest(), self._size)
        self._append(pack_frame(Kind.SEAL, body + tail, compress=False))
        self.close()

    def move_to(self, path: Path) -> None:
        """Gives a draft its name. It is closed meanwhile, as Windows renames no open file."""
        self.close()
        try:
            self.path = self.path.replace(path)
            self._file = path.open("ab", buffering=0)
        except OSError as error:
            raise create_failed(path, error) from None

    def close(self) -> None:
        self._file.close()

    def _start_block(self) -> None:
        self._digests: list[bytes] = []
        self._inputs: list[bytes] = []
        self._dts: dict[int, float] = {}
        self._jobs: list[JobEvents] = []
        self._changes = None
        self._waiting_bytes = 0

    def _append_checkpoint(self, kind: Kind, checkpoint: Checkpoint) -> None:
        frame = _frame(kind, checkpoint)
        if checkpoint.state is not None:
            self._index.append((checkpoint.tick, self._size))
            if len(frame) > SMALL_STATE_BYTES:
                self._next_state_tick = checkpoint.tick + len(frame) // STATE_BUDGET_BYTES_A_TICK
        self._append(frame)

    def _append(self, data: bytes) -> None:
        if self._failure is not None:
            raise self._failure
        try:
            if self._size + len(data) > limits.MAX_FILE_BYTES:
                raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
            unwritten = memoryview(data)
            while unwritten:
                unwritten = unwritten[self._file.write(unwritten) :]
        except OSError as error:
            self._failure = _write_failed(self.path, error)
            self.close()
            raise self._failure from None
        self._hash.update(data)
        self._size += len(data)
        if self._size > limits.MAX_FILE_BYTES - _RESERVE_BYTES:
            self.is_full = True


def _create(path: Path, replace: bool) -> io.FileIO:
    try:
        return path.open("wb" if replace else "xb", buffering=0)
    except FileExistsError:
        raise name_taken(path) from None
    except OSError as error:
        raise create_failed(path, error) from None


def name_taken(path: Path) -> UsageError:
    return UsageError(f"{path} exists; choose another name or pass replace=True.")


def create_failed(path: Path, error: OSError) -> WriteFailed:
    return WriteFailed(f"Cannot create {path}: {error.strerror}.", str(path), error.errno)


def _write_failed(path: Path, error: OSError) -> WriteFailed:
    cause = "the disk is full" if error.errno == errno.ENOSPC else str(error.strerror).lower()
    return WriteFailed(
        f"Cannot write to {path}: {cause}. The reel keeps the ticks that reached it, and opens as "
        "incomplete.",
        str(path),
        error.errno,
    )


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
