"""What stands in the bytes for a value that msgpack has no type for, one level deep."""

import enum
import sys
from array import array
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from msgpack import ExtType

from tickreel.sim.values import wire
from tickreel.sim.values.arrays import from_numpy, is_numpy_type, scalar_converter
from tickreel.sim.values.libraries import conversion_of
from tickreel.sim.values.nodes import NUMERIC, Array, Instance, Reference, Shared, Standard, Typed
from tickreel.sim.values.objects import class_name, object_tag, unchecked_names
from tickreel.sim.values.standard import from_standard

ATOMS = frozenset([type(None), bool, int, float, str, bytes])
PLAIN_TYPES = ATOMS | {list, tuple, dict, set, frozenset}
NODE_TYPES = frozenset([Instance, Reference, Shared, Typed, Standard, Array])
# Containers that behave as their plain counterparts do.
COUNTERPARTS: dict[type, Any] = {
    **dict.fromkeys([defaultdict, Counter, OrderedDict], dict),
    **dict.fromkeys([bytearray, memoryview], bytes),
    deque: list,
}

REFERENCE_TAG = ExtType(wire.REFERENCE, b"")
_TYPED_TAGS = {Typed: ExtType(wire.TYPED, b""), Standard: ExtType(wire.STANDARD, b"")}
_ARRAY_TAG = ExtType(wire.ARRAY, b"")
_INT_TYPES: dict[str | None, Any] = {
    code: ExtType(wire.INT_TYPE, wire.INT_TYPE_PREFIX + code.encode())
    for code in NUMERIC
    if code[0] in "iu"
}
SHARED_TAG = ExtType(wire.SHARED, b"")
# What a subclass of a plain type holds besides its attributes. No override is asked.
_BASES: dict[type, Any] = {
    dict: lambda value: dict(dict.items(value)),
    OrderedDict: lambda value: dict(OrderedDict.items(value)),
    list: list.copy,
    deque: lambda value: list(deque.__iter__(value)),
    tuple: lambda value: tuple(tuple.__iter__(value)),
    **{set: set.copy, frozenset: lambda value: frozenset(frozenset.__iter__(value))},
    **{int: int.__int__, float: float.__float__, str: str.__str__},
}


def convert(value: Any) -> Any:
    """The plain value or node for an accepted value that is no object. Raises TypeError."""
    kind: Any = type(value)
    return _converter(kind)(value)


@lru_cache(1024)
def _converter(kind: Any) -> Callable[[Any], Any]:
    name = class_name(kind)
    if kind in COUNTERPARTS:
        return COUNTERPARTS[kind]  # type: ignore[no-any-return]
    if issubclass(kind, enum.Enum):
        return lambda member: Typed(name, member.value, member.name)
    if issubclass(kind, tuple) and (fields := getattr(kind, "_fields", None)) is not None:
        return lambda value: Typed(name, tuple(value), [*fields, *_attributes(value)])
    if is_numpy_type(kind):
        return scalar_converter(kind) or _from_numpy
    if conversion := conversion_of(kind):
        return conversion
    if kind is array:
        return lambda value: Typed(name, value.tolist())
    return _from_other


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "__dict__"):
        return from_numpy(value)
    name = class_name(type(value))
    if hasattr(value, "mask") and hasattr(value, "filled"):  # None stands for what is masked
        return Typed(name, value.tolist(), str(value.dtype))
    extra = _attributes(value)
    return Typed(name, from_numpy(value), extra) if extra else from_numpy(value)


def _from_other(value: Any) -> Any:
    kind = type(value)
    if standard := from_standard(value):
        return standard
    if (base := next((each for each in kind.__mro__ if each in _BASES), None)) and _is_own(kind):
        return Typed(class_name(kind), _BASES[base](value), _attributes(value) or None)
    raise TypeError(kind)


def _is_own(kind: type) -> bool:
    """Whether it is neither the standard library's nor has slots, which would go unread."""
    is_standard = str(kind.__module__).partition(".")[0] in sys.stdlib_module_names
    return not is_standard and not any(vars(base).get("__slots__") for base in kind.__mro__)


def _attributes(value: object) -> list[tuple[str, Any]]:
    own = getattr(value, "__dict__", None)
    return (
        sorted(item for item in own.items() if item[0] not in unchecked_names(type(value)))
        if own
        else []
    )


def tagged_node(node: Any) -> list[Any]:
    """The array that stands for a node. Its last items are values that are not yet tagged."""
    kind = type(node)
    if kind is Instance:
        return [object_tag(node.shape._replace(names=tuple(node))), node.label, *node.values()]
    if kind is Reference:
        return [REFERENCE_TAG, node.label]
    if kind is Shared:
        return [SHARED_TAG, node.label, node.value]
    if kind is not Array:
        return [_TYPED_TAGS[kind], node.class_name, node.value, node.details]
    return [_ARRAY_TAG, node.dtype, node.shape, node.data, _INT_TYPES.get(node.int_type)]
