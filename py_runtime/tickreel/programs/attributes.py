"""Compares two instances of a program by their attributes, past what their snapshots show."""

import contextlib
import enum
import gc
import itertools
import operator
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from types import BuiltinFunctionType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from tickreel.sim.changes import Steps
from tickreel.sim.tick import Tick
from tickreel.sim.values import encode
from tickreel.sim.values.arrays import is_numpy
from tickreel.sim.values.objects import ClassReader, reader_of, unchecked_names
from tickreel.sim.values.removed import REMOVED
from tickreel.sim.values.tagging import ATOMS

CODE = (type, ModuleType, FunctionType, BuiltinFunctionType, MethodType)
_NUMBERS_AND_TEXT = (int, float, str, bytes)
_WITHIN = object()  # a step into an object's pickled form, which a path cannot name
_Pair = tuple[Steps, Any, Any]


def differing_attributes(running: object, other: object, ignore: object = None) -> Iterator[Steps]:
    """The paths at which they differ, nearest first. The object `ignore` is not looked at.

    Neither are the attributes that a class lists as `unchecked`, nor what `pickle` cannot read.
    """
    waiting = deque(_attribute_pairs((), running, other))
    # Each pair is kept, so that no other object takes an address.
    met: dict[int, tuple[object, object]] = {id(running): (running, other)}
    counterparts = {id(other)}
    memory: dict[int, object] = {}
    while waiting:
        steps, one, two = waiting.popleft()
        if one is two or (one is ignore and one is not None) or isinstance(one, Tick):
            continue
        if _can_change(one):
            if id(one) in met or id(two) in counterparts:
                if met.get(id(one), (one, one))[1] is not two:  # only one of them is shared
                    yield _named(steps)
                continue
            met[id(one)] = one, two
            counterparts.add(id(two))
        if is_numpy(one) and is_numpy(two) and _can_change(one):
            owner, other_owner = _owner_of_memory(one), _owner_of_memory(two)
            if memory.setdefault(id(owner), other_owner) is not other_owner:  # a view, in only one
                yield _named(steps)
        parts = _parts(steps, one, two)
        if parts is None:
            yield _named(steps)
        else:
            waiting += parts


def _owner_of_memory(array: Any) -> object:
    while is_numpy(array.base):
        array = array.base
    return array


def _named(steps: Steps) -> Steps:
    return tuple(itertools.takewhile(lambda step: step is not _WITHIN, steps))


def digest_of(value: object) -> object:
    with contextlib.suppress(Exception):
        return hash(encode(value))
    with contextlib.suppress(Exception):
        return hash(encode(_pickled_form(value)))
    return type(value).__name__


def _can_change(value: object) -> bool:
    if isinstance(value, FunctionType):
        return value.__closure__ is not None  # which may hold the function itself
    if type(value) in ATOMS or isinstance(value, (*CODE, tuple, frozenset, enum.Enum)):
        return False
    reader = reader_of(type(value))
    if reader is not None:
        return not reader.frozen
    return type(value).__hash__ in (None, object.__hash__)


def _parts(steps: Steps, one: Any, two: Any) -> Iterable[_Pair] | None:
    """The pairs within two values, or None if they differ as they are."""
    if isinstance(one, _NUMBERS_AND_TEXT) and isinstance(two, _NUMBERS_AND_TEXT):
        return () if one == two or (one != one and two != two) else None
    if isinstance(one, CODE) and isinstance(two, CODE):
        return _code_pairs(steps, one, two)
    if type(one) is not type(two) or isinstance(one, enum.Enum):
        return None
    if isinstance(one, dict):
        return _item_pairs(steps, one, two)
    if isinstance(one, list | tuple | deque):
        if len(one) != len(two) or getattr(one, "maxlen", 0) != getattr(two, "maxlen", 0):
            return None
        return (((*steps, index), *pair) for index, pair in enumerate(zip(one, two, strict=True)))
    if isinstance(one, set | frozenset):
        return (
            ()
            if one == two or Counter(map(digest_of, one)) == Counter(map(digest_of, two))
            else None
        )
    if reader_of(type(one)) is not None:
        return _attribute_pairs(steps, one, two)
    return [((*steps, _WITHIN), _pickled_form(one), _pickled_form(two))]


def _code_pairs(steps: Steps, one: Any, two: Any) -> list[_Pair] | None:
    """Two functions are compared by their code and by what they have captured."""
    one, two = (getattr(each, "__func__", each) for each in (one, two))
    if not isinstance(one, FunctionType) or not isinstance(two, FunctionType):
        return [] if one.__name__ == two.__name__ else None
    if one.__code__ is not two.__code__:
        return None
    captured = [(each.__defaults__, _captured_by(each)) for each in (one, two)]
    return [((*steps, _WITHIN), captured[0], captured[1])]


def _captured_by(function: FunctionType) -> list[object]:
    values = []
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # not yet assigned
            values.append(cell.cell_contents)
    return values


def _item_pairs(steps: Steps, one: dict[Any, Any], two: dict[Any, Any]) -> list[_Pair] | None:
    if one.keys() == two.keys():
        return [((*steps, key), item, two[key]) for key, item in one.items()]
    if len(one) != len(two):
        return None
    # Keys that equal only themselves are matched by their order.
    return [(steps, *pair) for pair in zip(one.items(), two.items(), strict=True)]


def _attribute_pairs(steps: Steps, one: object, two: object) -> Iterator[_Pair]:
    ones, twos = _attributes(one), _attributes(two)
    for name in ones | twos:
        default = getattr(type(one), name, REMOVED)
        yield (*steps, name), ones.get(name, default), twos.get(name, default)


def _attributes(value: object) -> dict[str, Any]:
    attributes = (reader_of(type(value)) or ClassReader(type(value))).attributes(value)
    unchecked = unchecked_names(type(value))
    return {name: item for name, item in attributes.items() if name not in unchecked}


def _pickled_form(value: Any) -> Any:
    """The contents of an object that is written in C, or None if it does not give them."""
    if isinstance(value, GeneratorType):
        frame = value.gi_frame
        return frame and (frame.f_lasti, [v for v in frame.f_locals.values() if type(v) in ATOMS])
    if hasattr(value, "bit_generator"):
        return value.bit_generator.state  # its pickle also has the seed, which is no state
    try:
        return value.__reduce_ex__(4)[1:3]
    except Exception:
        return _position_of(value) if type(value).__module__ == "itertools" else None


def _position_of(iterator: Any) -> object:
    """How far an iterator of `itertools` has come. From Python 3.14 on, it has no pickled form."""
    if type(iterator) is itertools.count:
        return repr(iterator)
    parts = [part for part in gc.get_referents(iterator) if not isinstance(part, type)]
    if type(iterator) is itertools.cycle and len(parts) == 1:  # it has saved all its items
        return [next(iterator) for _ in parts[0]]  # a whole turn leaves it where it was
    return [operator.length_hint(iterator), *parts]
