"""Reads an object's class name and attributes, whichever library made its class."""

import dataclasses
import enum
import struct
import sys
from types import MemberDescriptorType
from typing import Any

from tickreel.sim.values.nodes import ClassShape

_POINTER = struct.calcsize("P")
_MOST_CLASSES = 1024
_MISSING = object()
_readers: "dict[type, ClassReader | None]" = {}


class ClassReader:
    """Where the instances of one class keep their attributes."""

    def __init__(self, kind: Any) -> None:
        self.class_name = class_name(kind)
        self.frozen = _is_frozen(kind)
        self._is_dataclass = dataclasses.is_dataclass(kind)
        self._fields = _declared_fields(kind)
        self._slots = _slots_of(kind)
        self._unchecked = unchecked_names(kind)
        config = getattr(kind, "__struct_config__", None)
        self._tag = {config.tag_field: config.tag} if config and config.tag_field else {}
        self._shapes: dict[tuple[str, ...], ClassShape] = {}

    def read(self, value: Any) -> tuple[ClassShape, list[Any]]:
        """Declared fields come first. The others are sorted, as `restore` may reorder them."""
        found = getattr(value, "__dict__", {})
        if self._slots or self._tag or not found.keys() >= self._fields.keys():
            found = self._gather(value, found)
        shape = self._shapes.get(names := tuple(found)) or self._shape_for(names)
        return shape, [found[name] for name in shape.names]

    def _gather(self, value: Any, own: dict[str, Any]) -> dict[str, Any]:
        found = own | self._tag
        for name in (*self._slots, *self._fields):
            if name not in found and (item := getattr(value, name, _MISSING)) is not _MISSING:
                found[name] = item
        for name in ("__pydantic_extra__", "__pydantic_private__"):
            found |= found.get(name) or {}
        return found

    def _shape_for(self, present: tuple[str, ...]) -> ClassShape:
        if not all(type(name) is str for name in present):
            raise TypeError("an attribute's name is not a string")
        fields = [name for name in self._fields if name in present]
        others = [
            name
            for name in sorted(present)
            if name not in self._fields and name not in self._unchecked and not _is_special(name)
        ]
        count = len(fields) if self._is_dataclass else None
        if len(self._shapes) == _MOST_CLASSES:
            self._shapes.clear()
        shape = ClassShape(self.class_name, self.frozen, count, (*fields, *others))
        self._shapes[present] = shape
        return shape


def reader_of(kind: type) -> ClassReader | None:
    """None if its instances hold more than their attributes show, as a file or a function does."""
    if kind not in _readers:
        if len(_readers) == _MOST_CLASSES:
            _readers.clear()
        _readers[kind] = ClassReader(kind) if _is_readable(kind) else None
    return _readers[kind]


def _is_readable(kind: type) -> bool:
    # The standard library's private attributes differ between Python versions.
    module = str(kind.__module__).partition(".")[0]
    is_standard = module in sys.stdlib_module_names and module != "types"
    return not (is_standard or issubclass(kind, enum.Enum) or _has_hidden_state(kind))


def unchecked_names(kind: type) -> set[str]:
    """The attributes that the class or its bases list in `unchecked`, as being no state."""
    listed = [vars(base).get("unchecked") for base in kind.__mro__]
    groups = [[each] if isinstance(each, str) else each for each in listed]
    return {
        name
        for group in groups
        if isinstance(group, tuple | list)
        for name in group
        if type(name) is str
    }


def class_name(kind: type) -> str:
    """It has no module, as the same class is in `__main__` when recorded and in `game` later."""
    return kind.__qualname__.rpartition("<locals>.")[2]


def _has_hidden_state(kind: type) -> bool:
    """Whether an instance takes more room than its slots and its dict, as `pickle` asks too."""
    pointers = len(_slots_of(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return kind.__itemsize__ > 0 or kind.__basicsize__ > object.__basicsize__ + pointers * _POINTER


def _slots_of(kind: type) -> list[str]:
    return [
        name
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    ]


def _declared_fields(kind: Any) -> dict[str, None]:
    if dataclasses.is_dataclass(kind):
        return dict.fromkeys(field.name for field in dataclasses.fields(kind))
    if hasattr(kind, "__attrs_attrs__"):
        return dict.fromkeys(field.name for field in kind.__attrs_attrs__)
    return dict.fromkeys(
        getattr(kind, "__struct_fields__", getattr(kind, "__pydantic_fields__", ()))
    )


def _is_frozen(kind: Any) -> bool:
    """Such an object is a value: whether two of them are one makes no difference."""
    if kind.__eq__ is object.__eq__:
        return False
    return bool(
        getattr(getattr(kind, "__dataclass_params__", None), "frozen", False)
        or getattr(getattr(kind, "__struct_config__", None), "frozen", False)
        or getattr(getattr(kind, "__attrs_props__", None), "is_frozen", False)
        or (hasattr(kind, "__pydantic_fields__") and kind.model_config.get("frozen"))
    )


def _is_special(name: str) -> bool:
    return name.startswith("__") and name.endswith("__")
