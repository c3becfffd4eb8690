"""The one encoder behind digests and storage."""

import re
from collections.abc import Collection
from typing import Any

import msgpack

from tickreel.errors import BadValue, Damaged, TickreelError
from tickreel.sim.values import wire
from tickreel.sim.values.decoding import decode
from tickreel.sim.values.plain import PLAIN_TYPES, counterpart, to_plain

_TUPLE = msgpack.ExtType(wire.TUPLE, b"")
_SET_TAGS: dict[type, Any] = {
    set: msgpack.ExtType(wire.SET, b""),
    frozenset: msgpack.ExtType(wire.FROZENSET, b""),
}

# A float whose exponent is all ones, other than the infinities and the one NaN that is stored.
_OTHER_NAN = re.compile(rb"\xcb[\x7f\xff][\xf0-\xff](?!(?:(?<=\xf0)|(?<=\x7f\xf8))\0{6})")
_TAG_START = re.compile(rb"[\xc7-\xc9\xd4-\xd8]")
_TWO_KEYS = re.compile(rb"[\x82-\x8f\xde]")

# A packer in use is out of this list, because entering one twice corrupts its output.
_idle_packers: list[Any] = []
_KEPT_BUFFER_BYTES = 2**20
_NOT_PACKED = TypeError, ValueError, BufferError, RecursionError


def encode(value: object, root: str = "value") -> bytes:
    """The bytes of `value`. Raises BadValue, with a path from `root`, if it has none."""
    # msgpack does nearly every value in C. What it cannot do, or gets wrong, is walked in Python.
    try:
        packer = _idle_packers.pop()
    except IndexError:
        packer = _new_packer()
    try:
        data: bytes | None = packer.pack(value)
    except _NOT_PACKED:
        data = None  # a refusal raised in here would have msgpack's traceback before it
    if data is None:
        return _pack(to_plain(value, root))
    if len(data) < _KEPT_BUFFER_BYTES:
        _idle_packers.append(packer)
    if _OTHER_NAN.search(data) or (len(data) > wire.MAX_DEPTH and wire.too_deep(data)):
        return _pack(to_plain(value, root))
    return data


def encode_each(values: Collection[object]) -> list[bytes] | None:
    """As `encode` would give them, with its checks made once. None if any needs more than C."""
    packer = _idle_packers.pop() if _idle_packers else _new_packer()
    try:
        parts: list[bytes] = list(map(packer.pack, values))
    except _NOT_PACKED:
        return None
    joined = b"".join(parts)
    if len(joined) < _KEPT_BUFFER_BYTES:
        _idle_packers.append(packer)
    if _OTHER_NAN.search(joined):
        return None
    for part in parts:
        if len(part) > wire.MAX_DEPTH and wire.too_deep(part):
            return None
    return parts


def encode_for_storage(value: object, root: str) -> tuple[bytes, Any]:
    """The bytes of `value`, and the copy that a reader will get from them."""
    try:
        data = encode(value, root)
    except MemoryError:
        limit = wire.MAX_VALUE_BYTES >> 20
        raise BadValue(root, f"does not fit into memory, and the limit is {limit} MiB") from None
    if len(data) <= wire.MAX_EQUAL_HASHES and not _TAG_START.search(data):
        # Most inputs: too short to pass a limit, and with nothing for the decoder's hooks to do.
        copy = msgpack.unpackb(data, strict_map_key=False, unicode_errors="surrogatepass")
        if not _TWO_KEYS.search(data) or _pack(copy) == data:  # two keys may be stored alike
            return data, copy
    if len(data) > wire.MAX_VALUE_BYTES:
        raise BadValue(root, f"is larger than the limit of {wire.MAX_VALUE_BYTES >> 20} MiB")
    try:
        return data, decode(data)
    except TickreelError as error:
        if isinstance(error, Damaged):  # walking a value that is too large would take long
            to_plain(value, root)  # names the place, if there is one
        raise BadValue(root, f"cannot be stored. {error}") from None


def _new_packer() -> Any:
    return msgpack.Packer(strict_types=True, default=_tagged, buf_size=400)


def _pack(value: object) -> bytes:
    packer = msgpack.Packer(
        strict_types=True, default=_tagged, buf_size=400, unicode_errors="surrogatepass"
    )
    data: bytes = packer.pack(value)
    return data


def _tagged(value: Any) -> Any:
    """What msgpack stores for a value that it has no type for."""
    kind = type(value)
    if kind is tuple:
        return [_TUPLE, *value]
    if kind in _SET_TAGS:
        return [_SET_TAGS[kind], *sorted(map(_tagged_member, value), key=_pack)]
    if kind is int:
        if -(2**63) <= value < 2**64:
            return value
        length = value.bit_length() // 8 + 1
        return msgpack.ExtType(wire.BIG_INT, value.to_bytes(length, "big", signed=True))
    if kind in PLAIN_TYPES:
        return value
    plain = counterpart(value)
    if kind.__hash__ is not None and type(plain).__hash__ is None:
        raise TypeError("this may be a key, which only the walk can tell")
    return _tagged(plain)


def _tagged_member(member: Any) -> Any:
    """Tags a member all the way down, so that sets within sets are sorted once."""
    if isinstance(member, tuple):
        return [_TUPLE, *map(_tagged_member, _tagged(member)[1:])]
    return _tagged(member)
