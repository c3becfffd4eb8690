"""Frames: the checksummed pieces that a reel is made of."""

import enum
import struct
import zlib
from typing import NamedTuple

from tickreel.errors import Damaged, Unsupported
from tickreel.reel.limits import MAX_FRAME_BYTES

MAGIC = b"\x89REEL\r\n\x1a"
FORMAT = 2
PREAMBLE_SIZE = len(MAGIC) + 2

OPTIONAL = 0x80
_FIELDS = struct.Struct(">BIII")  # kind, stored size, unpacked size, checksum of the stored bytes
HEAD_SIZE = _FIELDS.size + 4
_RAW_DEFLATE = -zlib.MAX_WBITS
_STORED_BLOCK = struct.Struct("<BHH")  # the head of a part of a deflate stream that is not packed
_QUICK_ABOVE_BYTES = 64 * 1024
_SAMPLED_ABOVE_BYTES = 256 * 1024
_SMALL_WINDOW_BITS = 11


class Kind(enum.IntEnum):
    """The kinds of frame. A reader may skip an unknown one that is optional."""

    HEADER = 1
    BASELINE = 2
    TICKS = 3
    ANSWER = 4
    CHECKPOINT = 5
    CRASH = 6
    SEAL = 7
    TAIL = 8
    LEAD_IN = 9
    FIRST_CONTENTS = 10
    CALLS = 11
    NOTES = OPTIONAL | 1
    CHANGES = OPTIONAL | 2
    UNFINISHED = OPTIONAL | 3
    FAILURE = OPTIONAL | 4
    DEPENDENCIES = OPTIONAL | 5


class Head(NamedTuple):
    """The fixed part before a frame's payload, and where it stands."""

    offset: int
    kind: int
    stored_size: int
    size: int
    checksum: int

    @property
    def end(self) -> int:
        return self.offset + HEAD_SIZE + self.stored_size


def preamble(version: int) -> bytes:
    return MAGIC + version.to_bytes(2, "big")


def pack_frame(kind: int, payload: bytes, *, compress: bool = True, noise: int = 0) -> bytes:
    """The first `noise` bytes are known not to shrink, and it is slow to try."""
    stored = payload
    if compress and not _is_noise(payload):
        deflated = _deflate(payload[noise:])
        if noise:
            deflated = _STORED_BLOCK.pack(0, noise, noise ^ 0xFFFF) + payload[:noise] + deflated
        if len(deflated) < len(payload):
            stored = deflated
    return pack_head(kind, len(stored), len(payload), zlib.crc32(stored)) + stored


def _is_noise(payload: bytes) -> bool:
    """Whether it is large and would shrink too little to be worth the time, as floats do."""
    if len(payload) < _SAMPLED_ABOVE_BYTES:
        return False
    starts = range(0, len(payload), len(payload) // 8)
    sample = b"".join([payload[start : start + 1024] for start in starts])
    return len(zlib.compress(sample, 1)) > 0.75 * len(sample)


def _deflate(payload: bytes) -> bytes:
    if len(payload) > 2**_SMALL_WINDOW_BITS:
        return zlib.compress(payload, 1 if len(payload) > _QUICK_ABOVE_BYTES else 6, _RAW_DEFLATE)
    # Setting up zlib's full tables would take longer than packing a block of a second's ticks.
    deflater = zlib.compressobj(6, wbits=-_SMALL_WINDOW_BITS, memLevel=3)
    return deflater.compress(payload) + deflater.flush()


def pack_head(kind: int, stored_size: int, size: int, checksum: int) -> bytes:
    fields = _FIELDS.pack(kind, stored_size, size, checksum)
    return fields + zlib.crc32(fields).to_bytes(4, "big")


def unpack_head(data: bytes, offset: int) -> Head:
    head = Head(offset, *_FIELDS.unpack_from(data))
    if data != pack_head(*head[1:]):
        raise Damaged("a frame's kind or length fails its checksum", offset)
    if max(head.size, head.stored_size) > MAX_FRAME_BYTES:
        raise Unsupported(f"A frame is larger than the limit of {MAX_FRAME_BYTES >> 20} MiB.")
    if head.stored_size > head.size:
        raise Damaged("a frame is larger than its contents", offset)
    return head


def unpack(head: Head, stored: bytes) -> bytes:
    if head.stored_size == head.size:
        return stored
    inflater = zlib.decompressobj(_RAW_DEFLATE)
    try:
        payload = inflater.decompress(stored, head.size + 1)
    except zlib.error:
        raise Damaged("a frame cannot be unpacked", head.offset) from None
    if len(payload) != head.size or not inflater.eof or inflater.unused_data:
        raise Damaged("a frame does not unpack to the size that it states", head.offset)
    return payload
