"""Requests as a reel stores them: whatever an earlier one holds already is copied from it.

So a chat that repeats its history grows with its new text only.
"""

import re
import zlib
from collections import deque
from itertools import islice

import msgspec

from tickreel.calls.records import check_answer
from tickreel.errors import Damaged, Unsupported
from tickreel.outside.calls.events import Answered, Asked, Event, Piece
from tickreel.sim.calls import call_key
from tickreel.sim.values import decode
from tickreel.sim.values.wire import MAX_VALUE_BYTES

# How far back a copy may reach.
_WINDOW_BYTES, _WINDOW_REQUESTS = 64 * 2**20, 4096
_KEY_BYTES = 48
_LONGEST_REACH = 4096  # how far a copy is extended backwards
# A small file must not take hours to read.
_FREE_BYTES, _MOST_GROWTH = 2**30, 20_000
_MOST_KEYS = 2**18
# Where a copy may begin: at a message, a line or a sentence, and in other data now and then.
_STARTS = re.compile(rb"\xa4role|\xa7content|\n|\. ")
_SCRAMBLED = bytes(zlib.crc32(bytes([each]) * 3) % 251 % 4 for each in range(256))
_NOW_AND_THEN = re.compile(rb"\x00\x01\x02[\x00\x03]")


class _Window:
    """The latest requests. The writer and a reader keep the same ones."""

    def __init__(self) -> None:
        self.requests: deque[bytes] = deque()
        self.count = 0
        self._size = 0

    def add(self, request: bytes) -> None:
        self.requests.append(request)
        self.count += 1
        self._size += len(request)
        while self._size > _WINDOW_BYTES or len(self.requests) > _WINDOW_REQUESTS:
            self._size -= len(self.requests.popleft())


class RequestPacker:
    """The writer's side."""

    def __init__(self) -> None:
        self._window = _Window()
        self._places: dict[bytes, tuple[int, int]] = {}
        self._unpacked_bytes = 0

    def pack(self, request: bytes, reel_size: int = 0) -> list[Piece]:
        window, pieces, done = self._window, list[Piece](), 0
        searches = _STARTS.finditer(request), _NOW_AND_THEN.finditer(request.translate(_SCRAMBLED))
        found = (each.start() for search in searches for each in islice(search, _MOST_KEYS))
        starts = sorted([0, *found])
        self._unpacked_bytes += len(request)
        # A reader would refuse the reel. A whole request makes room, however well it compresses.
        may_copy = self._unpacked_bytes <= _FREE_BYTES + _MOST_GROWTH * reel_size
        for start in starts if may_copy else ():
            if start < done or not (place := self._places.get(request[start : start + _KEY_BYTES])):
                continue
            back = window.count - place[0]
            if back <= len(window.requests):
                other, there = window.requests[-back], place[1]
                reach = min(start - done, there, _LONGEST_REACH)
                before = request[start - reach : start][::-1], other[there - reach : there][::-1]
                shift = _common_length(before[0], 0, before[1], 0)
                start, there = start - shift, there - shift
                length = _common_length(request, start, other, there)
                pieces += [request[done:start]] * (start > done) + [(back, there, length)]
                done = start + length
        pieces += [request[done:]] * (done < len(request))
        if len(self._places) > _MOST_KEYS:
            self._places.clear()
        # Backwards, so that of equal stretches the first is found, after which most follows.
        self._places |= {request[at : at + _KEY_BYTES]: (window.count, at) for at in starts[::-1]}
        window.add(request)
        return pieces


class RequestUnpacker:
    """A reader's side. It has to see every request of a reel, in order."""

    def __init__(self) -> None:
        self._window = _Window()

    def unpack(self, pieces: list[Piece]) -> bytes:
        requests = self._window.requests
        if (
            sum(len(each) if isinstance(each, bytes) else each[2] for each in pieces)
            > MAX_VALUE_BYTES
        ):
            raise Damaged("a call's request is larger than any value")
        parts = []
        for piece in pieces:
            if isinstance(piece, bytes):
                parts.append(piece)
                continue
            back, start, length = piece
            if not 1 <= back <= len(requests) or start + length > len(requests[-back]):
                raise Damaged("a call's request is copied from one that is not there")
            parts.append(requests[-back][start : start + length])
        self._window.add(request := b"".join(parts))
        return request


class CallReader:
    """Checks every event of a reel of `size` bytes in order, and makes its requests whole."""

    def __init__(self, size: int) -> None:
        self._unpacker = RequestUnpacker()
        self._room = _FREE_BYTES + _MOST_GROWTH * size
        # The name of each call that has not ended, and whether it has had no reply yet.
        self._open: dict[int, tuple[str, bool]] = {}

    def allow(self, size: int) -> None:
        """For a reel that has grown by this many bytes."""
        self._room += _MOST_GROWTH * size

    def whole(self, event: Event) -> Event:
        """Raises Damaged or Unsupported."""
        if isinstance(event, Asked):
            request = self._unpacker.unpack(event.request)
            self._room -= len(request)
            if self._room < 0:
                raise Unsupported("The reel's requests unpack to more than can be read.")
            if call_key(event.name, request) != event.key:
                raise Damaged("a call's request does not have its key")
            if event.id in self._open:
                raise Damaged("two calls have the same number")
            decode(request)
            self._open[event.id] = event.name, True
            return msgspec.structs.replace(event, request=[request])
        # A reel that starts mid-run may lack a call's start. Replay gives that answer to nobody.
        if isinstance(event, Answered) and (opened := self._open.pop(event.id, None)):
            check_answer(opened[0], event.outcome, event.value, is_first=opened[1])
            if event.outcome == "part":
                self._open[event.id] = opened[0], False
        return event


def _common_length(one: bytes, start: int, other: bytes, other_start: int) -> int:
    length, step = 0, 1024
    most = min(len(one) - start, len(other) - other_start)
    while step and length < most:
        size, here, there = min(step, most - length), start + length, other_start + length
        if one[here : here + size] == other[there : there + size]:
            length += size
        else:
            step = size // 2
    return length
