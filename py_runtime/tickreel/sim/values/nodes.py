"""What `decode` gives for the values that are not plain. No class is ever looked up for them."""

import math
import struct
from dataclasses import dataclass
from typing import Any, NamedTuple

# The numeric array types, with their codes for `struct`. A complex number is two floats.
NUMERIC = {
    **{"b1": "?", "i1": "b", "i2": "h", "i4": "i", "i8": "q"},
    **{"u1": "B", "u2": "H", "u4": "I", "u8": "Q"},
    **{"f2": "e", "f4": "f", "f8": "d", "c8": "f", "c16": "d"},
}
# A number in the bytes. For people to read, `decode_for_reading` gives the value's path instead.
Label = int | str


class ClassShape(NamedTuple):
    """An object's class name and attribute names. A dataclass's `fields` lead those names."""

    class_name: str
    frozen: bool
    fields: int | None
    names: tuple[str, ...]


class Instance(dict[str, Any]):
    """An object's attributes. One that is shared has a `label`, which a `Reference` repeats."""

    __slots__ = ("label", "shape")
    label: Label | None
    shape: ClassShape

    @property
    def class_name(self) -> str:
        return self.shape.class_name

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Instance):
            return dict.__eq__(self, other)
        # Objects that can change are distinct keys and members, however alike they look.
        is_value = self.shape.frozen and self.shape == other.shape
        return self is other or (is_value and dict.__eq__(self, other))

    def __ne__(self, other: object) -> bool:
        return self.__eq__(other) is not True

    def __hash__(self) -> int:  # type: ignore[override]
        return _content_hash(tuple(self.values())) if self.shape.frozen else id(self)


@dataclass(frozen=True, slots=True)
class Reference:
    """A shared value, which stands elsewhere in the value with this label."""

    label: Label


class Wrapped:
    """A plain value together with the class that it had. It equals that plain value."""

    __slots__ = ()
    class_name: str

    def unwrap(self) -> Any:
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Wrapped):
            return self.class_name == other.class_name and self.unwrap() == other.unwrap()
        return bool(self.unwrap() == other)

    def __hash__(self) -> int:
        return _content_hash(self.unwrap())


@dataclass(eq=False, slots=True)
class Typed(Wrapped):
    """An enum member, a named tuple, or an array of a subclass of numpy's.

    `details` are the member's name, the tuple's fields, or what else the plain value lacks.
    """

    class_name: str
    value: Any
    details: Any = None

    def unwrap(self) -> Any:
        return self.value


@dataclass(eq=False, slots=True)
class Standard(Typed):
    """A value of a well-known type, such as a date or a generator, which `load` builds again."""

    def __hash__(self) -> int:
        return _content_hash((self.class_name, self.value))  # as a key, it is not its text


@dataclass(eq=False, slots=True)
class Shared(Wrapped):
    """A list, dict or other changeable value that a `Reference` elsewhere repeats."""

    label: Label
    value: Any

    @property
    def class_name(self) -> str:  # type: ignore[override]
        return class_name_of(self.value)

    def unwrap(self) -> Any:
        return self.value


@dataclass(eq=False, slots=True)
class Array(Wrapped):
    """A numpy array, or a numpy scalar if `shape` is None.

    `data` is the little-endian bytes of a numeric `dtype`, or else a flat list. Integers are held
    in the narrowest type that fits them, and `int_type` is their own.
    """

    dtype: Any
    shape: list[int] | None
    data: Any
    int_type: str | None = None

    @property
    def class_name(self) -> str:  # type: ignore[override]
        kind = "structured" if type(self.dtype) is list else self.dtype
        name = "integer" if self.int_type else _type_name(kind)
        return name if self.shape is None else f"{name} array"

    def unwrap(self) -> Any:
        """As numpy's `tolist` would give it."""
        items = self.cells()
        if not self.shape:
            return items[0]
        for depth in range(len(self.shape) - 1, 0, -1):
            size, rows = self.shape[depth], math.prod(self.shape[:depth])
            items = [items[row * size : (row + 1) * size] for row in range(rows)]
        return items

    @property
    def size(self) -> int:
        return math.prod(self.shape or ())

    def row(self, index: int) -> "Array":
        """As numpy's `array[index]` would give it."""
        assert self.shape
        length = len(self.data) // self.shape[0]
        data = self.data[index * length : (index + 1) * length]
        return Array(self.dtype, self.shape[1:] or None, data, self.int_type)

    def cells(self) -> list[Any]:
        if type(self.data) is list:
            return list(self.data)
        code = NUMERIC[self.dtype]
        items = struct.unpack(f"<{len(self.data) // struct.calcsize('<' + code)}{code}", self.data)
        if self.dtype[0] == "c":
            pairs = zip(items[::2], items[1::2], strict=True)
            return [Standard("complex", list(pair)) for pair in pairs]
        return list(items)


def unwrap(value: Any) -> Any:
    """The plain value inside an enum member, a named tuple or an array; any other as it is."""
    while isinstance(value, Wrapped) and type(value) is not Standard:
        value = value.unwrap()
    return value


def unshared(value: Any) -> Any:
    return value.value if type(value) is Shared else value


def class_name_of(value: Any) -> str:
    return value.class_name if isinstance(value, Instance | Wrapped) else type(value).__name__


def _type_name(dtype: str) -> str:
    if dtype in NUMERIC and dtype[0] in "fc":
        return f"{'float' if dtype[0] == 'f' else 'complex'}{8 * int(dtype[1:])}"
    return {"b1": "numpy.bool", "O": "object"}.get(dtype, dtype)


def _content_hash(value: Any) -> int:
    try:
        return hash(value)
    except TypeError:
        if isinstance(value, set):
            return hash(frozenset(value))
        return hash(tuple(map(_content_hash, value.values() if type(value) is dict else value)))
