"""Reads a reel while its recorder still adds to it."""

import contextlib
import io
import os
from collections.abc import Callable
from pathlib import Path
from time import sleep
from typing import BinaryIO, cast

from tickreel.errors import Damaged, TickreelError, Unsupported
from tickreel.outside.calls.events import Settings
from tickreel.reel import frames, tail
from tickreel.reel.contents import REWRITTEN
from tickreel.reel.frames import Head, Kind
from tickreel.reel.limits import MAX_FIRST_CONTENTS_BYTES
from tickreel.reel.locks import has_recorder
from tickreel.reel.reader import ReelFile
from tickreel.reel.records import CallBlock, FirstContents, TickBlock
from tickreel.sim.hashes import Checkpoint
from tickreel.sim.progress import Interval, beat

_IDLE_SECONDS, _BUSY_SECONDS = 0.1, 0.3
_NOTED_KINDS = Kind.BASELINE, Kind.TICKS, Kind.CHECKPOINT, Kind.CALLS, Kind.FIRST_CONTENTS


class GrowingReel(ReelFile):
    """A reel whose `end` moves on with each `refresh`, until it is sealed or its recorder is gone.

    The recorder overwrites its tail, so only frames count until then. They come within a second.
    With an `on_refresh`, a walk waits for more ticks, and calls that several times a second.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        if self.is_unpacked:
            self.close()
            raise Unsupported(REWRITTEN)
        self.on_refresh: Callable[[], None] | None = None
        self._interval = Interval(_BUSY_SECONDS)
        self._stored: list[int] = []
        self._files: dict[str, bytes | None] = {}
        self._file_bytes = 0
        self._index, self._episode_ends, self._call_settings = [], [], {}
        try:
            if isinstance(self._file, io.BufferedReader):  # it would keep an overwritten tail
                self._file = cast(BinaryIO, self._file.detach())
            self.is_growing, self.end = True, self._origin_end
            if not self.has_lead_in:
                self._note_state(self.baseline, self.baseline_offset)
            self.refresh()
        except BaseException:
            self.close()
            raise

    @property
    def is_replaced(self) -> bool:
        """Whether its name has gone to another file."""
        try:
            return not os.path.samestat(os.fstat(self._file.fileno()), self.path.stat())
        except OSError:
            return False

    def refresh(self) -> None:
        if not self.is_growing:
            return
        # Asked first, so that whatever a recorder wrote before it ended is still read.
        is_recording = has_recorder(self._file.fileno())
        self.size = self.tail_offset = os.fstat(self._file.fileno()).st_size
        if self.size < self.end:
            raise Unsupported(REWRITTEN)
        is_sealed = False
        while not is_sealed and (head := self._next_frame()) is not None:
            self.end, is_sealed = head.end, head.kind == Kind.SEAL
        if is_sealed or not is_recording:
            self._stop_growing()

    def wait(self, is_ready: Callable[[], bool]) -> None:
        if self.on_refresh is None:
            return
        if self.is_growing and self._interval.due():
            self.refresh()
            self.on_refresh()
        while not is_ready() and self.is_growing:
            self.refresh()
            self.on_refresh()
            sleep(_IDLE_SECONDS)

    def with_lead_in(self) -> ReelFile:
        whole = super().with_lead_in()
        whole.is_growing = False
        return whole

    def stored_ticks(self) -> list[int]:
        """The list grows with the reel."""
        return self._stored

    def first_contents(self) -> dict[str, bytes | None]:
        is_within_limit = self._file_bytes <= MAX_FIRST_CONTENTS_BYTES
        return self._files if is_within_limit else super().first_contents()

    def _read_tail(self) -> None:
        """It is read once the recorder has left it."""

    def _next_frame(self) -> Head | None:
        """None at the tail, and at a frame that is being written, which looks damaged."""
        if self.end + frames.HEAD_SIZE > self.size:
            return None
        with contextlib.suppress(Damaged, Unsupported):
            if tail.is_marker(data := self._read(self.end, frames.HEAD_SIZE), self.end):
                return None
            if (head := frames.unpack_head(data, self.end)).end <= self.size:
                stored = self.stored_bytes(head)
                if head.kind in _NOTED_KINDS:
                    self._note(head, self.record(head, stored))
                beat()
                return head
        return None

    def _note(self, head: Head, record: object) -> None:
        assert self._episode_ends is not None and self._call_settings is not None
        if isinstance(record, FirstContents):
            self._file_bytes += head.size
            if self._file_bytes <= MAX_FIRST_CONTENTS_BYTES:
                self._files.setdefault(record.name, record.data)
        elif isinstance(record, CallBlock):
            for event in record.events:
                self._call_settings |= event.variables if isinstance(event, Settings) else {}
        elif head.offset < self.baseline_offset:
            return
        elif isinstance(record, Checkpoint):
            self._note_state(record, head.offset)
        elif isinstance(record, TickBlock):
            self._last_tick = record.last
            self._episode_ends += (record.first + index for index in record.episode_ends)

    def _note_state(self, checkpoint: Checkpoint, offset: int) -> None:
        assert self._index is not None
        if checkpoint.state is not None:
            self._index.append((checkpoint.tick, offset))
            self._stored.append(checkpoint.tick)

    def _stop_growing(self) -> None:
        """From here on it is read as any reel, with its tail and with any damage."""
        self.is_growing, known = False, self.end
        self.end = self.tail_offset = self.size = os.fstat(self._file.fileno()).st_size
        if self.header.format > 1:
            super()._read_tail()
        for head in self.heads(known):
            if head.kind in _NOTED_KINDS:
                self._note(head, self.record(head))


def is_being_recorded(path: Path) -> bool:
    """Whether the file is a reel without a seal, whose recorder is still running."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            # An empty file may be a recorder's that is about to take its lock.
            if not (os.fstat(file.fileno()).st_size and has_recorder(file.fileno())):
                return False
        with _Opening(path) as reel:
            return not reel.is_sealed  # the next recorder locks the reel that it will replace
    except TickreelError as error:
        return str(error) == REWRITTEN  # its tail was cut off while it was read
    except OSError:
        return False


class _Opening(ReelFile):
    """A reel of which only the first and the last frames are read."""

    @property
    def is_sealed(self) -> bool:
        return self._seal_at_end() is not None

    def _read_tail(self) -> None:
        pass
