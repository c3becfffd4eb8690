"""The plain encoding, in which a dataclass is a dict and an array a list.

Reels of format 1 have it for good. A statechart keeps its states' memory in it.
"""

import dataclasses
import enum
import math
from typing import Any

from tickreel.errors import BadValue
from tickreel.sim.values import wire
from tickreel.sim.values.arrays import is_numpy
from tickreel.sim.values.conversion import is_plain
from tickreel.sim.values.packing import Encoder, new_pack, pack, sorted_atoms
from tickreel.sim.values.paths import MOST_STEPS_SHOWN, format_path, refusal_of
from tickreel.sim.values.tagging import ATOMS, COUNTERPARTS, PLAIN_TYPES

_MANY_ITEMS = 16
# Looking ahead at every level would take long to refuse a wide value that contains itself.
_DEEPEST_LOOK = 8


def counterpart(value: Any) -> Any:
    """The plain form of an accepted type, one level deep. Raises TypeError for any other."""
    if isinstance(value, enum.Enum):
        return value.value
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return tuple(value)
    if type(value) in COUNTERPARTS:
        return COUNTERPARTS[type(value)](value)
    if is_numpy(value):
        converted = value.tolist()
        if type(converted) is not type(value):
            return converted
    raise TypeError(type(value))


def to_plain(value: object, root: str) -> Any:
    """A plain form that may share parts with `value`. Raises BadValue, with a path from `root`."""
    return _Conversion(root).plain(value, hashable=False)


class _Conversion:
    """The conversion of one value, which knows the path to where it stands."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._steps: list[object] = []
        self._depth = 0

    def plain(self, value: Any, *, hashable: bool) -> Any:
        while type(value) not in PLAIN_TYPES:
            value = self._convert(value, hashable)
        if type(value) in ATOMS:
            # A new object each time, or a set or dict would take two NaNs for one.
            return value if value == value else math.copysign(wire.NAN, 1)

        self._depth += 1
        if self._depth > wire.MAX_DEPTH:
            del self._steps[MOST_STEPS_SHOWN:]
            raise self._refuse(f"nests more than {wire.MAX_DEPTH} levels deep, or contains itself")
        copy = self._container(value, hashable)
        self._depth -= 1
        return copy

    def _container(self, value: Any, hashable: bool) -> Any:
        if len(value) >= _MANY_ITEMS and not hashable and self._depth <= _DEEPEST_LOOK:
            if is_plain(value, self._depth):
                return value
            if type(value) is list and {*map(type, value)} <= ATOMS:
                return [item if item == item else wire.NAN for item in value]
        if type(value) is dict:
            if hashable:
                return self._container(tuple(value.values()), hashable)
            return self._dict(value)
        if type(value) in (set, frozenset):
            members = [self.plain(member, hashable=True) for member in value]
            return frozenset(members) if hashable else type(value)(members)
        items = [self._child(index, item, hashable) for index, item in enumerate(value)]
        return tuple(items) if hashable else type(value)(items)

    def _dict(self, value: dict[Any, Any]) -> dict[Any, Any]:
        copy = {}
        for key, item in value.items():
            plain_key = self.plain(key, hashable=True)
            if plain_key in copy:
                raise self._refuse(f"has two keys that are both stored as {plain_key!r}")
            copy[plain_key] = self._child(plain_key, item, hashable=False)
        return copy

    def _child(self, step: object, value: object, hashable: bool) -> Any:
        self._steps.append(step)
        copy = self.plain(value, hashable=hashable)
        self._steps.pop()
        return copy

    def _convert(self, value: object, hashable: bool) -> Any:
        try:
            return counterpart(value)
        except TypeError:
            pass
        raise self._refuse(refusal_of(value, self._root, in_key=hashable))

    def _refuse(self, problem: str) -> BadValue:
        return BadValue(format_path(self._steps, self._root), problem)


def _tagged(value: Any) -> Any:
    """What msgpack stores for a value that it has no type for."""
    kind = type(value)
    if kind is tuple:
        return [wire.TUPLE_TAG, *value]
    if kind in wire.SET_TAGS:
        members = sorted_atoms(value) or sorted(map(_tagged_member, value), key=new_pack(_tagged))
        return [wire.SET_TAGS[kind], *members]
    if kind is int:
        return wire.int_or_tagged(value)
    if kind in PLAIN_TYPES:
        return value
    plain = counterpart(value)
    if kind.__hash__ is not None and type(plain).__hash__ is None:
        raise TypeError("this may be a key, which only the walk can tell")
    return _tagged(plain)


def _tagged_member(member: Any) -> Any:
    """Tags a member all the way down, so that sets within sets are sorted once."""
    if isinstance(member, tuple):
        return [wire.TUPLE_TAG, *map(_tagged_member, _tagged(member)[1:])]
    return _tagged(member)


def _pack(value: object) -> bytes:
    return pack(value, _tagged)


PLAIN = Encoder(lambda _, value: _tagged(value), lambda value, root: _pack(to_plain(value, root)))
encode_plain = PLAIN.encode
