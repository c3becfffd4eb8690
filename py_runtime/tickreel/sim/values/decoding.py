"""Bytes back into values, in bounded time and memory whatever the bytes are."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import msgpack

from tickreel.errors import Damaged, Unsupported
from tickreel.sim.values import wire
from tickreel.sim.values.arrays import is_well_formed
from tickreel.sim.values.nodes import (
    Array,
    ClassShape,
    Instance,
    Reference,
    Shared,
    Standard,
    Typed,
)

MALFORMED = (ValueError, TypeError, OverflowError, msgpack.UnpackException)


def decode(data: bytes, depth: int = wire.MAX_DEPTH) -> Any:
    """The tree in `data`. Raises Damaged, or Unsupported if it is past a limit."""
    return decode_tree(data, depth)[0]


def decode_tree(
    data: bytes, depth: int = wire.MAX_DEPTH, names: Mapping[Any, str] | None = None
) -> tuple[Any, bool]:
    """As `decode`, and whether the tree has any value that is not plain. `names` replace labels."""
    try:
        if len(data) > depth:
            check_limits(data, depth)
        tags = _Tags() if names is None else _NamingTags(names)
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
    return value, tags.has_nodes


def decode_many(data: bytes, count: int) -> list[Any]:
    """The `count` values that stand one after another in `data`."""
    return decode_trees(data, count)[0]


def decode_trees(data: bytes, count: int) -> tuple[list[Any], bool]:
    """As `decode_many`, and whether any of them has a value that is not plain."""
    if count == 1:
        tree, has_nodes = decode_tree(data)  # it may be at the limit, which an array would pass
        return [tree], has_nodes
    return decode_tree(b"\xdd" + count.to_bytes(4, "big") + data, wire.MAX_DEPTH + 1)


def check_limits(data: bytes, depth: int = wire.MAX_DEPTH) -> None:
    if wire.too_deep(data, depth):
        raise Unsupported(f"A value nests more than {wire.MAX_DEPTH} levels deep.")
    if wire.too_many_values(data):
        raise Unsupported(f"A record holds more than {wire.MAX_VALUES:,} values.")


class _Tag(NamedTuple):
    """The first item of a tagged array. `build` makes the value from the items that follow."""

    build: Callable[[list[Any]], object]


class _IntType(NamedTuple):
    code: str


def _set_of(kind: type, items: list[Any]) -> object:
    if len(items) > wire.MAX_EQUAL_HASHES:
        _check_hashes(items)
    return kind(items)


def _typed(kind: type[Typed], items: list[Any]) -> Typed:
    class_name, value, details = items
    _require(type(class_name) is str)
    return kind(class_name, value, details)


def _reference(items: list[Any]) -> Reference:
    [label] = items
    _require(type(label) is int)
    return Reference(label)


def _shared(items: list[Any]) -> Shared:
    label, value = items
    _require(type(label) is int and type(value) not in (Instance, Reference, Shared))
    return Shared(label, value)


def _instance(shape: ClassShape, items: list[Any]) -> Instance:
    label, *attributes = items
    _require(label is None or (type(label) is int and not shape.frozen))
    instance = Instance(zip(shape.names, attributes, strict=True))
    instance.shape, instance.label = shape, label
    return instance


def _object_tag(data: bytes) -> _Tag:
    parts = msgpack.unpackb(data, unicode_errors="surrogatepass", use_list=False, max_map_len=0)
    _require(type(parts) is tuple)
    class_name, frozen, fields, *names = parts
    _require(set(map(type, [class_name, *names])) == {str} and len(set(names)) == len(names))
    _require(type(frozen) is bool and (fields is None or fields in range(len(names) + 1)))
    _require(fields is None or type(fields) is int)
    return _Tag(functools.partial(_instance, ClassShape(class_name, frozen, fields, tuple(names))))


_PLAIN_TAGS = {
    wire.TUPLE: _Tag(tuple),
    wire.SET: _Tag(functools.partial(_set_of, set)),
    wire.FROZENSET: _Tag(functools.partial(_set_of, frozenset)),
}
_NODE_TAGS = {
    wire.REFERENCE: _Tag(_reference),
    wire.SHARED: _Tag(_shared),
    wire.TYPED: _Tag(functools.partial(_typed, Typed)),
    wire.STANDARD: _Tag(functools.partial(_typed, Standard)),
}
_INT_TYPE = re.compile(re.escape(wire.INT_TYPE_PREFIX) + rb"([iu][1248])")


class _Tags:
    """Turns arrays that start with a tag into tuples, sets and nodes."""

    unused = 0
    has_nodes = False
    _objects: dict[bytes, _Tag] | None = None

    def open(self, code: int, data: bytes) -> object:
        if code == wire.BIG_INT:
            return int.from_bytes(data, "big", signed=True)
        self.unused += 1
        if code in _PLAIN_TAGS and not data:
            return _PLAIN_TAGS[code]
        self.has_nodes = True
        if code == wire.OBJECT:
            known = self._objects = self._objects or {}
            return known.get(data) or known.setdefault(data, _object_tag(data))
        if code == wire.INT_TYPE and (found := _INT_TYPE.fullmatch(data)):
            return _IntType(found[1].decode())
        _require(not data and (code in _NODE_TAGS or code == wire.ARRAY))
        return _NODE_TAGS.get(code) or _Tag(self._array)

    def close(self, items: list[Any]) -> object:
        if not items or type(items[0]) is not _Tag:
            return items
        self.unused -= 1
        return items.pop(0).build(items)

    def _array(self, items: list[Any]) -> Array:
        dtype, shape, data, own_type = items
        if own_type is not None:
            _require(type(own_type) is _IntType)
            self.unused -= 1
        array = Array(dtype, shape, data, own_type and own_type.code)
        _require(is_well_formed(array))
        return array


class _NamingTags(_Tags):
    """Tags that give shared values and references other labels."""

    def __init__(self, names: Mapping[Any, str]) -> None:
        self._names = names

    def close(self, items: list[Any]) -> object:
        node = super().close(items)
        if isinstance(node, Instance | Shared | Reference) and node.label in self._names:
            if isinstance(node, Reference):
                return Reference(self._names[node.label])
            node.label = self._names[node.label]
        return node


def _require(holds: bool) -> None:
    if not holds:
        raise ValueError("a tagged value has the wrong structure")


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
