"""Reads a reel by slices, never as a whole."""

import bisect
import contextlib
import copy
import zlib
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Self

from tickreel.errors import Damaged, Unsupported, UsageError
from tickreel.outside.calls.events import Event, Settings
from tickreel.reel import frames, tail
from tickreel.reel.contents import REWRITTEN, open_contents, unreadable
from tickreel.reel.decoding import DECODERS, Record, decode_record
from tickreel.reel.frames import MAGIC, OPTIONAL, PREAMBLE_SIZE, Head, Kind
from tickreel.reel.limits import MAX_FILE_BYTES, MAX_FIRST_CONTENTS_BYTES, MAX_TICKS
from tickreel.reel.preamble import CutShort, version_in
from tickreel.reel.records import (
    INDEX_ENTRY,
    SEAL_TAIL,
    CallBlock,
    FirstContents,
    Header,
    Seal,
    TickBlock,
)
from tickreel.reel.slices import Location, Slice
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.jobs import Answer
from tickreel.sim.progress import beat
from tickreel.sim.values import decode


class ReelFile:
    """An open reel. Its methods raise Damaged or Unsupported, and nothing else for any content.

    `path` may be a zip or gzip file that holds it, and then it `is_unpacked`.

    A reel that is still being written is read as it was when it was opened. Its tail is read as
    the frames that it stands for, so `end`, where the frames end, may differ from `size`.
    """

    is_growing = False

    def __init__(self, location: Location) -> None:
        self.path = location.path if isinstance(location, Slice) else Path(location)
        self._file, self._start, self.size, _, self.is_unpacked = open_contents(location)
        try:
            self.end = self.tail_offset = self.size
            self._tail_frames = b""
            version = self._version = self._read_version()
            self._read_opening()
            if version != self.header.format:
                raise Damaged("the format version is wrong", len(MAGIC))
            self.config, self.seed = decode(self.header.config), decode(self.header.seed)
            names_only = type(self.config) is dict and set(map(type, self.config)) <= {str}
            if not names_only or type(self.seed) is not int:
                raise Damaged("the header's config or seed has the wrong type")
            if version > 1:
                self._read_tail()
        except BaseException:
            self.close()
            raise
        self._index: list[tuple[int, int]] | None = None
        self._last_tick = self.baseline.tick
        self._episode_ends: list[int] | None = None
        self._call_settings: dict[str, str | None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._file.close()

    def wait(self, is_ready: Callable[[], bool]) -> None:
        """Only a `GrowingReel` has anything to wait for."""

    @property
    def has_lead_in(self) -> bool:
        """Whether earlier ticks stand before the baseline, to reach it without `restore`."""
        return self._origin is not self.baseline

    def with_lead_in(self) -> "ReelFile":
        """The same open file as a reel that begins where its lead-in does."""
        whole = copy.copy(self)
        whole.baseline, whole.body_offset = self._origin, self._origin_end
        whole._episode_ends = None
        return whole

    def heads(self, offset: int) -> Iterator[Head]:
        """The whole frames from `offset` on. One that the file ends within is left out."""
        while offset + frames.HEAD_SIZE <= self.end:
            head = frames.unpack_head(self._read(offset, frames.HEAD_SIZE), offset)
            if head.end > self.end:
                return
            if head.kind not in DECODERS and not head.kind & OPTIONAL:
                raise Unsupported("The reel has a kind of frame that needs a newer Tickreel.")
            beat()
            yield head
            offset = head.end

    def stored_bytes(self, head: Head) -> bytes:
        stored = self._read(head.offset + frames.HEAD_SIZE, head.stored_size)
        if zlib.crc32(stored) != head.checksum:
            raise Damaged("a frame fails its checksum", head.offset)
        return stored

    def bytes_from(self, offset: int) -> bytes:
        """The reel's own bytes from there to its end, without any archive around them."""
        self._file.seek(self._start + offset)
        return self._file.read(max(0, self.size - offset))

    def record(self, head: Head, stored: bytes | None = None) -> Record | None:
        """What a frame holds, or None for an optional frame of an unknown kind."""
        if head.kind not in DECODERS:
            return None
        stored = self.stored_bytes(head) if stored is None else stored
        return decode_record(head, stored, self._version)

    @property
    def last_tick(self) -> int:
        self._load_index()
        return self._last_tick

    def stored_ticks(self) -> list[int]:
        """The ticks whose state the reel stores, in order."""
        return [tick for tick, _ in self._load_index()]

    def episode_ends(self) -> list[int]:
        """The ticks that ended an episode as they were recorded. No hash vouches for them."""
        if self._episode_ends is None:
            heads = (head for head in self.heads(self.body_offset) if head.kind == Kind.TICKS)
            blocks = (each for each in map(self.record, heads) if isinstance(each, TickBlock))
            ends = {block.first + index for block in blocks for index in block.episode_ends}
            first, last = self.baseline.tick, self.last_tick
            self._episode_ends = sorted(tick for tick in ends if first < tick <= last)
        return self._episode_ends

    def first_contents(self) -> dict[str, bytes | None]:
        """What each file that an app wrote held before. Any tick may read them."""
        heads = (head for head in self.heads(self._origin_end) if head.kind == Kind.FIRST_CONTENTS)
        found: dict[str, bytes | None] = {}
        size = 0
        for head in heads:
            if (size := size + head.size) > MAX_FIRST_CONTENTS_BYTES:
                limit = MAX_FIRST_CONTENTS_BYTES >> 20
                raise Unsupported(f"The reel's files are larger than the limit of {limit} MiB.")
            if isinstance(record := self.record(head), FirstContents):
                found.setdefault(record.name, record.data)
        return found

    def call_events(self, *, only_start: bool = False) -> Iterator[Event]:
        """All of them, with a lead-in's and an unfinished tick's, or else those of tick 0."""
        for head in self.heads(self._origin_end):
            if only_start and head.kind == Kind.TICKS:
                return
            if head.kind == Kind.CALLS and isinstance(block := self.record(head), CallBlock):
                yield from (each for each in block.events if each.tick == 0 or not only_start)

    def job_answers(self) -> Iterator[Answer]:
        """All of them, with a lead-in's and those that no tick got."""
        heads = (head for head in self.heads(self._origin_end) if head.kind == Kind.ANSWER)
        return (each for each in map(self.record, heads) if isinstance(each, Answer))

    def call_settings(self) -> dict[str, str | None]:
        """The environment variables that its clients need, from all of its calls."""
        if self._call_settings is None:
            found = (each for each in self.call_events() if isinstance(each, Settings))
            self._call_settings = {k: v for each in found for k, v in each.variables.items()}
        return self._call_settings

    def stored_state(self, tick: int) -> Checkpoint:
        offset = self.offset_of(tick)
        head = next(self.heads(offset), None)
        record = None if head is None else self.record(head)
        if not isinstance(record, Checkpoint) or record.tick != tick or record.state is None:
            raise Damaged("the index does not lead to a stored state", offset)
        return record

    def offset_of(self, tick: int) -> int:
        """Where the frame of a stored state starts."""
        index = self._load_index()
        return index[bisect.bisect_left(index, (tick, 0))][1]

    def offset_before(self, tick: int) -> int:
        """Where to start reading in order to see everything about the ticks after `tick`."""
        if tick == self.baseline.tick:
            return self.body_offset
        # An answer that arrives during a tick is written ahead of that tick's checkpoint.
        index = self._load_index()
        earlier = bisect.bisect_left(index, (tick, 0)) - 1
        return max(index[earlier][1], self.body_offset) if earlier >= 0 else self.body_offset

    def _read(self, offset: int, size: int) -> bytes:
        if self._file.closed:
            raise UsageError("The reel is closed; open it again.")
        if self._tail_frames and offset >= self.tail_offset:
            return self._tail_frames[offset - self.tail_offset : offset - self.tail_offset + size]
        try:
            self._file.seek(self._start + offset)
            data = self._file.read(size)
        except OSError as error:
            raise unreadable(error) from None
        if len(data) < size:
            raise Unsupported(REWRITTEN)
        return data

    def _load_index(self) -> list[tuple[int, int]]:
        if self._index is None:
            seal = self._seal_at_end() if self.tail_offset == self.size else None
            if seal is None:
                index = self._scan_index()
            else:
                index, self._last_tick = list(INDEX_ENTRY.iter_unpack(seal.index)), seal.last_tick
            ticks = [self.baseline.tick - 1, *(tick for tick, _ in index), self._last_tick + 1]
            in_order = all(before < after for before, after in pairwise(ticks))
            if not in_order or self._last_tick < self.baseline.tick:
                raise Damaged("its stored states are out of order")
            check_length(self._last_tick - self.baseline.tick)
            self._index = index
        return self._index

    def _seal_at_end(self) -> Seal | None:
        _, offset = SEAL_TAIL.unpack(self._read(self.size - SEAL_TAIL.size, SEAL_TAIL.size))
        try:
            head = next(self.heads(offset), None)
        except (Damaged, Unsupported):
            return None  # the last bytes of an unsealed reel point anywhere
        if head is None or head.kind != Kind.SEAL or head.end != self.size:
            return None
        seal = self.record(head)
        if not isinstance(seal, Seal) or len(seal.index) % INDEX_ENTRY.size:
            raise Damaged("the seal's index is cut short", offset)
        return seal

    def _read_tail(self) -> None:
        """Copies the tail now, because a recorder that is still running will overwrite it."""
        offset = self._find_tail()
        if offset is None:
            return
        try:
            self._file.seek(self._start + offset + len(tail.MARKER))
            entries = self._file.read(
                min(self.size - offset - len(tail.MARKER), tail.MAX_TAIL_BYTES)
            )
        except OSError as error:
            raise unreadable(error) from None
        self._tail_frames = tail.frames_of(entries, offset)
        self.tail_offset, self.end = offset, offset + len(self._tail_frames)

    def _find_tail(self) -> int | None:
        with contextlib.suppress(Damaged, Unsupported):  # whoever reads that far will say so
            offset = self.body_offset if self._seal_at_end() is None else self.size
            while offset + frames.HEAD_SIZE <= self.size:
                head = self._read(offset, frames.HEAD_SIZE)
                if tail.is_marker(head, offset):
                    return offset
                offset = frames.unpack_head(head, offset).end
        return None

    def _scan_index(self) -> list[tuple[int, int]]:
        index = []
        for head in self.heads(self.baseline_offset):
            record = self.record(head)
            if isinstance(record, Checkpoint) and record.state is not None:
                index.append((record.tick, head.offset))
            elif isinstance(record, TickBlock):
                self._last_tick = record.last
        return index

    def _read_version(self) -> int:
        version = version_in(self._read(0, min(self.size, PREAMBLE_SIZE)))
        if self.size > MAX_FILE_BYTES:
            raise Unsupported(f"The file is larger than the limit of {MAX_FILE_BYTES >> 30} GiB.")
        return version

    def _read_opening(self) -> None:
        heads = (head for head in self.heads(PREAMBLE_SIZE) if head.kind in DECODERS)
        first, second = next(heads, None), next(heads, None)
        if first is None or second is None:
            raise CutShort
        header, origin = self.record(first), self.record(second)
        if not isinstance(header, Header) or second.kind not in (Kind.BASELINE, Kind.LEAD_IN):
            raise Damaged("it does not start with a header and a baseline", first.offset)
        assert isinstance(origin, Checkpoint)
        if origin.tick > 0 and origin.state is None:
            raise Damaged("it starts mid-run without a state", second.offset)
        self._origin, self._origin_end, last = origin, second.end, second
        while last.kind != Kind.BASELINE:
            last = next(heads, second)
            if last is second:
                raise CutShort
        baseline = origin if last is second else self.record(last)
        assert isinstance(baseline, Checkpoint)
        if last is not second and baseline.tick <= origin.tick:
            raise Damaged("its lead-in has no tick", last.offset)
        self.header, self.baseline = header, baseline
        self.baseline_offset, self.body_offset = last.offset, last.end


def check_length(ticks: int) -> None:
    if ticks > MAX_TICKS:
        raise Unsupported(f"The reel has more than the limit of {MAX_TICKS:,} ticks.")
