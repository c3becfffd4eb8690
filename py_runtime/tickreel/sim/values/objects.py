"""Reads an object's class name and attributes, whichever library made its class."""

import dataclasses
import enum
import re
import struct
import sys
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache
from operator import itemgetter
from types import MemberDescriptorType
from typing import Any

from msgpack import ExtType

from tickreel.sim.values import wire
from tickreel.sim.values.libraries import conversion_of, views_of
from tickreel.sim.values.nodes import ClassShape, Reference, Wrapped
from tickreel.sim.values.packing import pack
from tickreel.sim.values.views import Unread, library_names

LISTED, CACHED, CREDENTIAL = "listed in unchecked", "a cached property", "a credential"

_POINTER = struct.calcsize("P")
_MOST_CLASSES = 1024
_MISSING = object()
_NOTHING: dict[str, Any] = {}
CREDENTIAL_NAME = re.compile(
    r"(password|passwd|(api|access|auth|secret)_?(key|token)|client_secret)$", re.IGNORECASE
)
_CONNECTION = re.compile(
    r"(httpx2?|openai|anthropic)\.BaseClient|(httpx2?|requests)\.Response|requests\.Session"
)
_PYDANTIC_DICTS = "__pydantic_extra__", "__pydantic_private__"
_STEP = re.compile(r"[^.\[\]'\"]+")


class Layout:
    """The attributes that some instances of a class have, in the order in which they are stored.

    `left_out` has the reason for each that a program's state is to disclose.
    """

    __slots__ = ("left_out", "pick", "shape", "tag")

    def __init__(self, shape: ClassShape, left_out: dict[str, str]) -> None:
        self.shape, self.left_out, self.tag = shape, left_out, object_tag(shape)
        self.pick: Callable[[dict[str, Any]], Sequence[Any]] = (
            itemgetter(*shape.names)
            if len(shape.names) > 1
            else lambda found: [found[name] for name in shape.names]
        )


class ClassReader:
    """Where the instances of one class keep their attributes.

    One `for_state` reads them for a program without `snapshot`. It leaves out credentials, and
    cached properties, which whoever looks at the program may fill. It has `unchecked`'s `paths`.
    """

    def __init__(self, kind: Any, *, for_state: bool = False, program: str | None = None) -> None:
        """A `program`'s own instance goes by that name, which outlasts a renaming of its class."""
        self.class_name = program or class_name(kind)
        self.frozen = not program and _is_frozen(kind)
        self._is_dataclass = not program and dataclasses.is_dataclass(kind)
        self._fields = _declared_fields(kind)
        self._slots = slots_of(kind)
        self._declared = [*self._slots, *self._fields]
        self._more_dicts = [name for name in _PYDANTIC_DICTS if name in self._slots]
        self._views = views_of(kind)
        config = getattr(kind, "__struct_config__", None)
        self._tag = {config.tag_field: config.tag} if config and config.tag_field else {}
        has_more = self._slots or self._views or hasattr(kind, "__struct_fields__")
        self._is_plain = kind.__dictoffset__ != 0 and not has_more
        self._layouts: dict[tuple[str, ...], Layout] = {}
        self.empty = Layout(ClassShape(self.class_name, self.frozen, None, ()), {})

        listed = unchecked_names(kind)
        self._hidden = {name for view in self._views for name in view.hidden}
        self._left_out: dict[str, str] = {}
        self.paths: list[list[str]] = []
        self._for_state = for_state
        if for_state:
            cached = _cached_properties(kind) - self._hidden
            self._left_out = dict.fromkeys(cached, CACHED) | dict.fromkeys(listed, LISTED)
            self.paths = [_STEP.findall(each) for each in sorted(listed) if not each.isidentifier()]
        else:
            self._hidden |= listed - self._fields.keys()  # `restore` gets all fields

    def read(self, value: Any) -> tuple[Layout, Sequence[Any]]:
        """Declared fields come first. The others are sorted, as `restore` may reorder them."""
        if self._is_plain:
            found = value.__dict__
            if layout := self._layouts.get(tuple(found)):
                return layout, layout.pick(found)
        found = self._gather(value)
        layout = self._layouts.get(names := tuple(found)) or self._layout_for(names)
        return layout, layout.pick(found)

    def read_alike(self, values: Sequence[Any]) -> tuple[Layout, list[Sequence[Any]]] | None:
        """`read` for many at once, if they have the same attributes. Else None or KeyError."""
        found: list[Any] = list(map(vars if self._is_plain else self._gather, values))
        layout, _ = self.read(values[0])
        # If nothing is left out, the count will do: `pick` raises KeyError for another name.
        is_whole = len(found[0]) == len(layout.shape.names)
        are_alike = len({*map(len, found)} if is_whole else {*map(tuple, found)}) == 1
        return (layout, list(map(layout.pick, found))) if are_alike else None

    def attributes(self, value: Any) -> dict[str, Any]:
        layout, attributes = self.read(value)
        return dict(zip(layout.shape.names, attributes, strict=True))

    def _gather(self, value: Any) -> dict[str, Any]:
        found: dict[str, Any] = getattr(value, "__dict__", _NOTHING) | self._tag
        for name in self._declared:
            if name not in found and (item := getattr(value, name, _MISSING)) is not _MISSING:
                found[name] = item
        for name in self._more_dicts:
            found |= found.get(name) or _NOTHING
        for view in self._views:
            found |= view.shown(value, found)
        return found

    def _layout_for(self, present: tuple[str, ...]) -> Layout:
        if not all(type(name) is str for name in present):
            raise TypeError("an attribute's name is not a string")
        names = [name for name in self._fields if name in present]
        count = len(names) if self._is_dataclass else None
        names += sorted(name for name in {*present} - self._fields.keys() if not _is_special(name))
        shape = ClassShape(self.class_name, self.frozen, count, tuple(names))
        left_out = {name: why for name, why in self._left_out.items() if name in present}
        if self._for_state:
            left_out |= dict.fromkeys(filter(CREDENTIAL_NAME.search, names), CREDENTIAL)
        if len(self._layouts) == _MOST_CLASSES:
            self._layouts.clear()
        layout = self._layouts[present] = Layout(
            without(shape, {*self._hidden, *left_out}), left_out
        )
        return layout


class Readers(dict[type, ClassReader | None]):
    """The reader of each class, or None if its instances hold more than their attributes show."""

    def __init__(self, *, for_state: bool) -> None:
        self._for_state = for_state

    def __missing__(self, kind: type) -> ClassReader | None:
        if len(self) == _MOST_CLASSES:
            self.clear()
        self[kind] = ClassReader(kind, for_state=self._for_state) if _is_readable(kind) else None
        return self[kind]


READERS, STATE_READERS = Readers(for_state=False), Readers(for_state=True)
reader_of = READERS.__getitem__


def without(shape: ClassShape, names: Collection[str]) -> ClassShape:
    fields = shape.fields and sum(name not in names for name in shape.names[: shape.fields])
    return shape._replace(fields=fields, names=tuple(n for n in shape.names if n not in names))


@lru_cache(4096)
def object_tag(shape: ClassShape) -> Any:
    return ExtType(wire.OBJECT, pack([shape.class_name, shape.frozen, shape.fields, *shape.names]))


def _is_readable(kind: type) -> bool:
    is_node = issubclass(kind, Reference | Unread | Wrapped)
    is_data = is_made_of_attributes(kind) and not is_connection(kind)
    return is_data and not is_node and not conversion_of(kind)


def is_connection(kind: type) -> bool:
    """An HTTP client or its response holds credentials and sockets, which a replay lacks."""
    return any(_CONNECTION.fullmatch(name) for name in library_names(kind))


def is_made_of_attributes(kind: type) -> bool:
    # The standard library's private attributes differ between Python versions.
    module = str(kind.__module__).partition(".")[0]
    is_standard = module in sys.stdlib_module_names and module != "types"
    return not (is_standard or issubclass(kind, enum.Enum) or has_hidden_state(kind))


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


def has_hidden_state(kind: type) -> bool:
    """Whether an instance takes more room than its slots and its dict, as `pickle` asks too."""
    pointers = len(slots_of(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return kind.__itemsize__ > 0 or kind.__basicsize__ > object.__basicsize__ + pointers * _POINTER


def slots_of(kind: type) -> list[str]:
    return [
        name
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, member in vars(base).items()
        if isinstance(member, MemberDescriptorType)
    ]


def _cached_properties(kind: type) -> set[str]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    return {name for name, member in members if isinstance(member, cached_property)}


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
