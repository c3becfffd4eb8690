"""Has msgpack encode a value in C, and notices where that is not enough."""

import re
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import msgpack

from tickreel.sim.values import wire

# What msgpack stores for a value that it has no type for. It may keep notes in the dict.
Hook = Callable[[dict[int, object], Any], Any]

# A float whose exponent is all ones, other than the infinities and the one NaN that is stored.
_OTHER_NAN = re.compile(rb"\xcb[\x7f\xff][\xf0-\xff](?!(?:(?<=\xf0)|(?<=\x7f\xf8))\0{6})")
_KEPT_BUFFER_BYTES = 2**20
_NOT_PACKED = TypeError, AttributeError, LookupError, ValueError, BufferError, RecursionError


class Encoder:
    """One encoding of values. What `hook` refuses, or msgpack gets wrong, goes to `walk`."""

    def __init__(self, hook: Hook, walk: Callable[[object, str], bytes]) -> None:
        self._hook = hook
        self._walk = walk
        # A packer in use is out of this list, because entering one twice corrupts its output.
        self._idle: list[tuple[Any, dict[int, object]]] = []

    def encode(self, value: object, root: str = "value") -> bytes:
        """The bytes of `value`. Raises BadValue, with a path from `root`, if it has none."""
        try:
            pack, notes = packer = self._idle.pop()
        except IndexError:
            pack, notes = packer = self._new_packer()
        try:
            data: bytes | None = pack(value)
        except _NOT_PACKED:
            data = None  # a refusal raised in here would have msgpack's traceback before it
        if data is None:
            return self._walk(value, root)
        if notes:
            notes.clear()
        if len(data) < _KEPT_BUFFER_BYTES:
            self._idle.append(packer)
        if _OTHER_NAN.search(data) or (len(data) > wire.MAX_DEPTH and wire.too_deep(data)):
            return self._walk(value, root)
        return data

    def encode_each(self, values: Collection[object]) -> list[bytes] | None:
        """As `encode` would give them, with its checks made once. None if any needs the walk."""
        try:
            pack, notes = packer = self._idle.pop()
        except IndexError:
            pack, notes = packer = self._new_packer()
        try:
            parts: list[bytes] = list(map(pack, values))
        except _NOT_PACKED:
            return None
        notes.clear()
        joined = b"".join(parts)
        if len(joined) < _KEPT_BUFFER_BYTES:
            self._idle.append(packer)
        if _OTHER_NAN.search(joined):
            return None
        for part in parts:
            if len(part) > wire.MAX_DEPTH and wire.too_deep(part):
                return None
        return parts

    def _new_packer(self) -> tuple[Any, dict[int, object]]:
        notes: dict[int, object] = {}
        default = partial(self._hook, notes)
        return msgpack.Packer(strict_types=True, default=default, buf_size=400).pack, notes


def pack(value: object, default: Callable[[Any], Any] | None = None) -> bytes:
    """For a value that needs no checks."""
    packer = msgpack.Packer(
        strict_types=True, default=default, buf_size=400, unicode_errors="surrogatepass"
    )
    data: bytes = packer.pack(value)
    return data
