"""Turns accepted types into their plain counterparts, and says where a refused one stands."""

import dataclasses
import enum
import struct
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from typing import Any

from tickreel.errors import BadValue
from tickreel.sim.values.paths import format_path
from tickreel.sim.values.wire import MAX_DEPTH

_ATOMS = frozenset([type(None), bool, int, str, bytes])
PLAIN_TYPES = _ATOMS | {float, list, tuple, dict, set, frozenset}
_NAN_BITS = bytes.fromhex("7ff8000000000000")
_PATH_STEPS_SHOWN = 8


def counterpart(value: Any) -> Any:
    """The plain form of an accepted type, one level deep. Raises TypeError for any other."""
    if isinstance(value, enum.Enum):
        return value.value
    if dataclasses.is_dataclass(type(value)):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return tuple(value)
    if type(value) in (defaultdict, Counter, OrderedDict):
        return dict(value)
    if type(value) is deque:
        return list(value)
    if type(value) in (bytearray, memoryview):
        return bytes(value)
    numpy = sys.modules.get("numpy")
    if numpy is not None and isinstance(value, numpy.ndarray | numpy.generic):
        converted = value.tolist()
        if type(converted) is not type(value):
            return converted
    raise TypeError(type(value))


def to_plain(value: object, root: str) -> Any:
    """A copy of `value` made of plain types alone. Raises BadValue, with a path from `root`."""
    return _Walk(root).plain(value, hashable=False)


class _Walk:
    def __init__(self, root: str) -> None:
        self._root = root
        self._steps: list[object] = []
        self._depth = 0

    def plain(self, value: Any, *, hashable: bool) -> Any:
        while type(value) not in PLAIN_TYPES:
            value = self._convert(value, hashable)
        if type(value) in _ATOMS:
            return value
        if type(value) is float:
            return value if value == value else struct.unpack(">d", _NAN_BITS)[0]

        self._depth += 1
        if self._depth > MAX_DEPTH:
            del self._steps[_PATH_STEPS_SHOWN:]
            raise self._refuse(f"nests more than {MAX_DEPTH} levels deep, or contains itself")
        copy = self._container(value, hashable)
        self._depth -= 1
        return copy

    def _container(self, value: Any, hashable: bool) -> Any:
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
            name = type(value).__name__
        article = "an" if name[0] in "aeiouAEIOU" else "a"
        if hashable:
            raise self._refuse(
                f"has a key or member that is {article} {name}; use a tuple, string or number"
            )
        way_out = "use a tuple or dict instead"
        if self._root == "state":
            way_out = "return a tuple or dict from snapshot()"
        raise self._refuse(f"is {article} {name}; {way_out}")

    def _refuse(self, problem: str) -> BadValue:
        return BadValue(format_path(self._steps, self._root), problem)
