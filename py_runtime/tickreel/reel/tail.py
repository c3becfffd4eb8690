"""The tail: the records that an open reel holds after its last frame, until a block takes them in.

A frame for each tick would make a reel many times larger. So each tick is written as entries that
the next frames overwrite, and a sealed reel has none.
"""

import struct
import zlib
from collections.abc import Iterator

import msgspec

from tickreel.errors import Damaged
from tickreel.reel.frames import HEAD_SIZE, Kind, pack_frame
from tickreel.reel.limits import MAX_BLOCK_TICKS, MAX_FRAME_BYTES

PAGE_BYTES = 4096  # a kill can stop a write between two pages, and nowhere else
MARKER = pack_frame(Kind.TAIL, b"")
# A block's worth of ticks, one more of the largest size as it began and ended, and one begun.
MAX_TAIL_BYTES = 3 * MAX_FRAME_BYTES
_MAX_ENTRIES = 4 * MAX_BLOCK_TICKS
_KINDS = Kind.TICKS, Kind.CALLS, Kind.CHANGES, Kind.NOTES, Kind.UNFINISHED
_ENTRY_HEAD = struct.Struct(">II")  # the size and checksum of the kind and the record


def pack_entry(kind: Kind, record: object, offset: int) -> bytes:
    """The checksum starts from the marker's `offset`, so what an earlier tail left fails it."""
    body = kind.to_bytes() + msgspec.msgpack.encode(record)
    return _ENTRY_HEAD.pack(len(body), zlib.crc32(body, offset)) + body


def is_marker(head: bytes, offset: int) -> bool:
    """Also for one that lies across two pages, of which only the first was overwritten."""
    cut = -offset % PAGE_BYTES
    if 0 < cut < HEAD_SIZE and head[cut:] == MARKER[cut:]:
        return head == MARKER or zlib.crc32(head[:-4]).to_bytes(4) != head[-4:]
    return head == MARKER


def frames_of(entries: bytes, offset: int) -> bytes:
    """The frames that stand for the entries after the marker at `offset`."""
    frames, unfinished = [], b""
    for count, body in enumerate(_whole_entries(entries, offset)):
        kind = body[0]
        if count == _MAX_ENTRIES or kind not in _KINDS:
            raise Damaged("its tail has the wrong structure", offset)
        frame = pack_frame(kind, body[1:], compress=False)
        if kind == Kind.UNFINISHED:
            unfinished = frame
        else:
            frames.append(frame)
            if kind == Kind.TICKS:
                unfinished = b""
    return b"".join(frames) + unfinished


def _whole_entries(entries: bytes, offset: int) -> Iterator[bytes]:
    start = 0
    while start + _ENTRY_HEAD.size <= len(entries):
        size, checksum = _ENTRY_HEAD.unpack_from(entries, start)
        start += _ENTRY_HEAD.size
        body = entries[start : start + size]
        if not 0 < size == len(body) or zlib.crc32(body, offset) != checksum:
            return
        start += size
        yield body
