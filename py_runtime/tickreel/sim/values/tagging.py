"""What stands in the bytes for a value that msgpack has no type for, one level deep."""

import enum
import functools
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

from msgpack import ExtType

from tickreel.sim.values import wire
from tickreel.sim.values.arrays import from_numpy, is_numpy
from tickreel.sim.values.nodes import Array, ClassShape, Instance, Reference, Standard, Typed
from tickreel.sim.values.objects import class_name, unchecked_names
from tickreel.sim.values.packing import pack
from tickreel.sim.values.standard import from_standard

ATOMS = frozenset([type(None), bool, int, float, str, bytes])
PLAIN_TYPES = ATOMS | {list, tuple, dict, set, frozenset}
NODE_TYPES = frozenset([Instance, Reference, Typed, Standard, Array])
# Containers that behave as their plain counterparts do.
COUNTERPARTS: dict[type, Any] = {
    **dict.fromkeys([defaultdict, Counter, OrderedDict], dict),
    **dict.fromkeys([bytearray, memoryview], bytes),
    deque: list,
}

REFERENCE_TAG = ExtType(wire.REFERENCE, b"")
_TYPED_TAGS = {Typed: ExtType(wire.TYPED, b""), Standard: ExtType(wire.STANDARD, b"")}
_ARRAY_TAG = ExtType(wire.ARRAY, b"")


def convert(value: Any) -> Any:
    """The plain value or node for an accepted value that is no object. Raises TypeError."""
    kind = type(value)
    if kind in COUNTERPARTS:
        return COUNTERPARTS[kind](value)
    if isinstance(value, enum.Enum):
        return Typed(class_name(kind), value.value, value.name)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return Typed(class_name(kind), tuple(value), [*value._fields, *_attributes(value)])
    if is_numpy(value):
        if hasattr(value, "mask") and hasattr(value, "filled"):  # None stands for what is masked
            return Typed(class_name(kind), value.tolist(), str(value.dtype))
        extra = _attributes(value)
        return Typed(class_name(kind), from_numpy(value), extra) if extra else from_numpy(value)
    if standard := from_standard(value):
        return standard
    raise TypeError(kind)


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
    if kind is not Array:
        return [_TYPED_TAGS[kind], node.class_name, node.value, node.details]
    own_type = node.int_type and ExtType(
        wire.INT_TYPE, wire.INT_TYPE_PREFIX + node.int_type.encode()
    )
    return [_ARRAY_TAG, node.dtype, node.shape, node.data, own_type]


@functools.lru_cache(4096)
def object_tag(shape: ClassShape) -> Any:
    return ExtType(wire.OBJECT, pack([shape.class_name, shape.frozen, shape.fields, *shape.names]))
