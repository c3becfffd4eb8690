"""Requests as a reel stores them: whatever an earlier one holds already is copied from it.

So a chat that repeats its history grows with its new text only.
"""

import re
from collections import deque

from tickreel.errors import Damaged
from tickreel.outside.calls.events import Piece
from tickreel.sim.values.wire import MAX_VALUE_BYTES

# How far back a copy may reach.
_WINDOW_BYTES, _WINDOW_REQUESTS = 64 * 2**20, 4096
_KEY_BYTES = 48
_MOST_KEYS = 2**18
# Where a copy may begin: at a message, a line or a sentence, and in other data now and then.
_STARTS = re.compile(rb"\xa4role|\xa7content|\n|\. |, |QA")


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

    def pack(self, request: bytes) -> list[Piece]:
        window, pieces, done = self._window, list[Piece](), 0
        starts = [0, *(found.start() for found in _STARTS.finditer(request))]
        for start in starts:
            if start < done or not (place := self._places.get(request[start : start + _KEY_BYTES])):
                continue
            back = window.count - place[0]
            if back <= len(window.requests):
                length = _common_length(request, start, window.requests[-back], place[1])
                pieces += [request[done:start]] * (start > done) + [(back, place[1], length)]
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
