"""Looks into a program's objects, past its snapshot, to name what differs between two of them."""

import contextlib
import enum
import hashlib
import random
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping, MutableMapping
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from tickreel.native.doctor.findings import SourceLine
from tickreel.native.doctor.own_code import is_own, line_that_sets, own_modules, owner_of
from tickreel.sim.changes import Steps
from tickreel.sim.values.paths import format_path

Holder = type | ModuleType

_ATOMS = (type(None), int, float, complex, str, bytes, enum.Enum)
_CODE = (type, ModuleType, FunctionType, MethodType, property, classmethod, staticmethod)
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_MAX_LEAVES = 200_000


class Attribute(NamedTuple):
    """An attribute or global. `label` is how a message names it, such as `Ghost.timer`."""

    label: str
    name: str
    location: SourceLine | None


class Leaf(NamedTuple):
    """One value as text, with the innermost of the program's own attributes that leads to it."""

    text: str
    type: type
    holder: Holder | None
    name: str
    alias_of: Steps | None = None

    @property
    def label(self) -> str:
        if self.holder is None:
            return self.name
        home = self.holder.__name__
        if home == "__main__" or home.startswith("_tickreel_program_"):
            return self.name
        return f"{home}.{self.name}"

    def attribute(self) -> Attribute:
        location = None if self.holder is None else line_that_sets(self.name, self.holder)
        return Attribute(self.label, self.name, location)


def attributes_of(thing: object) -> dict[str, Any]:
    found = dict(getattr(thing, "__dict__", {}))
    for kind in type(thing).__mro__:
        for name, slot in vars(kind).items():
            if type(slot).__name__ == "member_descriptor" and "__slots__" in vars(kind):
                with contextlib.suppress(AttributeError):
                    found[name] = slot.__get__(thing)
    return found


def instance_leaves(sim: object) -> dict[Steps, Leaf]:
    return leaves(attributes_of(sim), holder=type(sim), seen={id(sim): ("self",)})


def own_objects(sim: object) -> dict[Steps, object]:
    """The instance, and each object of the program's own classes that it leads to, by its path."""
    objects: dict[Steps, object] = {(): sim}
    leaves(attributes_of(sim), seen={id(sim): ("self",)}, objects=objects)
    return objects


def shared_leaves() -> dict[Steps, Leaf]:
    """What lies outside every instance: the globals and class attributes of the own modules."""
    found: dict[Steps, Leaf] = {}
    for module in own_modules():
        classes = [
            value
            for value in vars(module).values()
            if isinstance(value, type) and value.__module__ == module.__name__
        ]
        holders: list[Holder] = [module, *classes]
        for holder in holders:
            values = {
                name: value
                for name, value in vars(holder).items()
                if not name.startswith("__") and not isinstance(value, _CODE)
            }
            for steps, leaf in leaves(values, holder=holder).items():
                found[(module.__name__, holder.__name__, *steps)] = leaf
    return found


def changed(before: Mapping[Steps, Leaf], after: Mapping[Steps, Leaf]) -> dict[Steps, Leaf]:
    """The outermost leaves that differ, as in `before` if they are there."""
    differing = {steps: leaf for steps, leaf in before.items() if after.get(steps) != leaf}
    differing |= {steps: leaf for steps, leaf in after.items() if steps not in before}
    return {
        steps: leaf
        for steps, leaf in differing.items()
        if not any(steps[:length] in differing for length in range(1, len(steps)))
    }


def leaves(
    roots: Mapping[str, Any],
    *,
    holder: Holder | None = None,
    seen: MutableMapping[int, Steps] | None = None,
    objects: dict[Steps, object] | None = None,
    depth: int = 50,
) -> dict[Steps, Leaf]:
    """Breadth first, so that an object which is reached twice gets its shorter path.

    With `objects`, it only fills that, and leaves out the texts, which take most of the time.
    """
    seen = {} if seen is None else seen
    found: dict[Steps, Leaf] = {}
    waiting: deque[tuple[Steps, Any, Holder | None, str]] = deque(
        ((name,), roots[name], holder, name) for name in sorted(roots)
    )
    while waiting and len(found) < _MAX_LEAVES:
        steps, value, owner, name = waiting.popleft()
        if id(value) in seen:
            first = seen[id(value)]
            text = format_path(first) if objects is None else ""
            found[steps] = Leaf(text, type(value), owner, name, alias_of=first)
            continue
        found[steps] = Leaf(_text(value) if objects is None else "", type(value), owner, name)
        if isinstance(value, _ATOMS + _CODE) or len(steps) >= depth:
            continue
        if not isinstance(value, tuple | frozenset):
            seen[id(value)] = steps
        for step, item in _items(value):
            waiting.append(((*steps, step), item, owner, name))
        if _is_own_object(value):
            if objects is not None:
                objects[steps] = value
            for inner, item in sorted(attributes_of(value).items()):
                waiting.append(((*steps, inner), item, type(value), inner))
    return found


def _is_own_object(value: object) -> bool:
    file = getattr(sys.modules.get(type(value).__module__), "__file__", None)
    is_typed_in = type(value).__module__ == "__main__"
    return is_typed_in or (file is not None and is_own(file))


def _items(value: object) -> Iterator[tuple[object, object]]:
    if isinstance(value, dict):
        for index, (key, item) in enumerate(value.items()):
            yield (key if isinstance(key, str | int) else index), item
    elif isinstance(value, list | tuple | deque):
        yield from enumerate(value)
    elif not _is_own_object(value) and _is_plain_library_object(value):
        yield from attributes_of(value).items()


def is_library_object(value: object) -> bool:
    """Such as a Gymnasium environment, but not an array or a rect, which has no attributes."""
    is_installed = type(value).__module__ != "types" and _is_plain_library_object(value)
    return is_installed and bool(attributes_of(value))


def _is_plain_library_object(value: object) -> bool:
    """A logger or a lock leads to much that is no state; a graph or a namespace does not."""
    module = type(value).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    return module == "types" or (file is not None and owner_of(file) == "library")


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return _plain_repr(list(value))
    if isinstance(value, list | tuple | deque):
        return f"{type(value).__name__} of {len(value)}"
    if isinstance(value, set | frozenset):
        members = list(map(_plain_repr, value))
        keeps_order = all(isinstance(member, int) for member in value)
        return "{" + ", ".join(members if keeps_order else sorted(members)) + "}"
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return repr(hash(value.getstate()[1]))
    if isinstance(value, _ATOMS):
        return hex(value) if type(value) is int else repr(value)
    if isinstance(value, _CODE) or _is_own_object(value):
        return getattr(value, "__qualname__", type(value).__qualname__)
    if type(value).__module__.startswith("numpy"):
        return _numpy_text(value)
    return _plain_repr(value)


def _numpy_text(value: Any) -> str:
    if hasattr(value, "bit_generator"):
        return repr(value.bit_generator.state)
    if hasattr(value, "get_state"):
        return repr(value.get_state())
    if hasattr(value, "tobytes") and value.dtype != object:
        return hashlib.blake2b(value.tobytes()).hexdigest()
    return _plain_repr(value)


def _plain_repr(value: object) -> str:
    try:
        return _ADDRESS.sub("", repr(value))
    except Exception:  # a half-restored object may not be able to show itself
        return type(value).__name__
