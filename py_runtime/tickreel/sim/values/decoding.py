"""Bytes back into values, in bounded time and memory whatever the bytes are."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import msgpack

from tickreel.errors import Damaged, Unsupported
from tickreel.sim.values import wire

MALFORMED = (ValueError, TypeError, OverflowError, msgpack.UnpackException)


def decode(data: bytes, depth: int = wire.MAX_DEPTH) -> Any:
    """The value in `data`. Raises Damaged, or Unsupported if it is past a limit."""
    try:
        if len(data) > depth:
            check_limits(data, depth)
        tags = _Tags()
        value = msgpack.unpackb(
            data,
            ext_hook=tags.open,
            list_hook=tags.close,
            object_pairs_hook=_dict,
            strict_map_key=False,
            unicode_errors="surrogatepass",
            timestamp=1,
        )
    except MALFORMED:
        raise Damaged("a stored value cannot be decoded") from None
    if tags.unused:
        raise Damaged("a stored value has a tag outside an array")
    return value


def decode_many(data: bytes, count: int) -> list[Any]:
    """The `count` values that stand one after another in `data`."""
    if count == 1:
        return [decode(data)]  # it may be at the limit, which one more array would pass
    values: list[Any] = decode(b"\xdd" + count.to_bytes(4, "big") + data, wire.MAX_DEPTH + 1)
    return values


def check_limits(data: bytes, depth: int = wire.MAX_DEPTH) -> None:
    if wire.too_deep(data, depth):
        raise Unsupported(f"A value nests more than {wire.MAX_DEPTH} levels deep.")
    if wire.too_many_values(data):
        raise Unsupported(f"A record holds more than {wire.MAX_VALUES:,} values.")


class _Tag:
    def __init__(self, kind: type) -> None:
        self.kind = kind


_TAGS = {wire.TUPLE: _Tag(tuple), wire.SET: _Tag(set), wire.FROZENSET: _Tag(frozenset)}


class _Tags:
    """Turns arrays that start with a tag into tuples and sets."""

    unused = 0

    def open(self, code: int, data: bytes) -> object:
        if code == wire.BIG_INT:
            return int.from_bytes(data, "big", signed=True)
        if data or code not in _TAGS:
            raise ValueError("unknown tag")
        self.unused += 1
        return _TAGS[code]

    def close(self, items: list[Any]) -> object:
        if not items or type(items[0]) is not _Tag:
            return items
        self.unused -= 1
        kind = items.pop(0).kind
        if kind is not tuple and len(items) > wire.MAX_EQUAL_HASHES:
            _check_hashes(items)
        return kind(items)


def _dict(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    if len(pairs) > wire.MAX_EQUAL_HASHES:
        _check_hashes(key for key, _ in pairs)
    result = dict(pairs)
    if len(result) != len(pairs):
        raise ValueError("a key stands twice")
    return result


def _check_hashes(keys: Iterable[object]) -> None:
    if max(Counter(map(hash, keys)).values()) > wire.MAX_EQUAL_HASHES:
        raise Unsupported(
            f"A dict or set has more than {wire.MAX_EQUAL_HASHES} keys with one hash."
        )
