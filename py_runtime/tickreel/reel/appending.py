"""Puts frames and the tail into a reel's file, so that a kill at any moment leaves no damage."""

import contextlib
import errno
import hashlib
import os
from pathlib import Path

from tickreel.errors import WriteFailed
from tickreel.reel import limits, tail
from tickreel.reel.blocks import Records
from tickreel.reel.drafts import create_failed, sync
from tickreel.reel.frames import HEAD_SIZE, Kind
from tickreel.reel.output import Output
from tickreel.reel.records import Unfinished
from tickreel.sim.hashes import HASH_SIZE


class Appender:
    """The end of an open reel. `size` and `hash` are those of its frames.

    After a `failure`, every call raises that. A file that is replaced comes back unless the new
    one `has_ticks` and no write fails.
    """

    def __init__(self, path: Path, *, replace: bool) -> None:
        self.path = path
        self.size = 0
        self.hash = hashlib.blake2b(digest_size=HASH_SIZE)
        self.failure: WriteFailed | None = None
        self.has_ticks = self.keeps_tail = False
        self.begun: Unfinished | None = None  # the running tick, which every new tail has
        self._has_marker = False
        self._output = Output(path, replace=replace)

    @property
    def is_empty_replacement(self) -> bool:
        return self._output.replaces and not self.has_ticks

    def append(self, frames: bytes) -> None:
        if self.failure is not None:
            raise self.failure
        if not frames:
            return
        try:
            if self.size + len(frames) > limits.MAX_FILE_BYTES:
                raise OSError(errno.EFBIG, os.strerror(errno.EFBIG))
            if self._has_marker:
                self._overwrite_tail(frames)
            else:
                self._write(frames)
        except OSError as error:
            raise self._fail(error) from None
        self.hash.update(frames)
        self.size += len(frames)

    def add_to_tail(self, records: Records) -> None:
        if self.failure is not None:
            raise self.failure
        data, self._has_marker = b"" if self._has_marker else tail.MARKER, True
        for kind, record in records:
            data += tail.pack_entry(kind, record, self.size)
        try:
            self._write(data)
        except OSError as error:
            raise self._fail(error) from None

    def keep_tail(self) -> None:
        """From now on the file has its name, so that it is found after a kill."""
        self.keeps_tail = True
        try:
            self._output.take_name()
        except OSError as error:
            raise self._fail(error) from None

    def drop_tail(self) -> None:
        """Cuts off what earlier tails have left."""
        if self._has_marker and self.begun is None:
            try:
                self._output.file.truncate(self.size)
                self._output.file.seek(self.size)
            except OSError as error:
                raise self._fail(error) from None
            self._has_marker = False

    def commit(self) -> None:
        """Waits until the disk has the file, and then deletes the one that it replaces."""
        if self.failure is not None:
            raise self.failure
        try:
            sync(self._output.file.fileno())
            if not self.is_empty_replacement:
                self._output.keep()
        except OSError as error:
            raise self._fail(error) from None

    def move_to(self, path: Path) -> None:
        try:
            self._output.rename(path)
        except OSError as error:
            raise create_failed(path, error) from None
        self.path = path

    def close(self, *, keep_draft: bool) -> None:
        """With `keep_draft`, an empty replacement stays beside the file that comes back."""
        if not self._output.file.closed and self._output.replaces:
            if self.has_ticks:
                with contextlib.suppress(WriteFailed):
                    self.commit()
            else:
                self._output.put_back(keep_draft=keep_draft)
        self._output.close()

    def leave(self) -> None:
        """Closes a forked child's copy of the file, and changes nothing in it."""
        self._output.close()

    def _overwrite_tail(self, frames: bytes) -> None:
        """Writes frames in place of the tail, and after them a new one with any running tick."""
        file, start = self._output.file, self.size
        data = frames + tail.MARKER
        if self.begun is not None:
            data += tail.pack_entry(Kind.UNFINISHED, self.begun, start + len(frames))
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
        written = self._output.file.write(data)
        while written < len(data):
            written += self._output.file.write(memoryview(data)[written:])

    def _fail(self, error: OSError) -> WriteFailed:
        kept = "The reel keeps the ticks that reached it, and opens as incomplete."
        if self._output.replaces:
            draft = self._output.put_back(keep_draft=self.has_ticks)
            kept = "The file that was there is kept"
            kept += "." if draft is None else f", and the ticks that were written are in {draft}."
        self._output.close()
        cause = "the disk is full" if error.errno == errno.ENOSPC else str(error.strerror).lower()
        message = f"Cannot write to {self.path}: {cause}. {kept}"
        self.failure = WriteFailed(message, str(self.path), error.errno)
        return self.failure
