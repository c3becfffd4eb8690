"""Tells whether a replay differs from its reel only in the last digits of floats."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from tickreel.errors import TickreelError
from tickreel.sim.changes import Steps, same
from tickreel.sim.values import decode
from tickreel.sim.values.nodes import NUMERIC, Array, Instance, Shared, Typed

# As a share of the largest number that a field has held, for each type of float.
_TOLERANCES = {"e": 4e-3, "f": 1e-5, "d": 1e-9}
# A wider float may be worked out from narrower ones, and so be off by their last digit.
_LAST_DIGITS = {"e": 1e-3, "f": 1.2e-7, "d": 0}


class _Unlike(Exception):
    """Two states differ in more than their floats."""


class _Floats(NamedTuple):
    """One float or array on both sides. `code` is that of its type, as `struct` has it."""

    steps: Steps
    recorded: list[float]
    replayed: list[float]
    code: str


class Closeness:
    """How near a replay has stayed to the reel's stored states, up to `tick`."""

    def __init__(self) -> None:
        self.tick: int | None = None
        self.error = 0.0
        self._scales: defaultdict[Steps, float] = defaultdict(float)

    def add(self, tick: int, recorded: bytes, replayed: bytes) -> bool:
        """Says whether these two are close. If not, it stays as it was."""
        try:
            found = list(_floats(decode(recorded), decode(replayed), ()))
        except (_Unlike, TickreelError):
            return False
        for each in found:
            field = _field_of(each.steps)
            sizes = filter(math.isfinite, map(abs, each.recorded))
            self._scales[field] = max(self._scales[field], max(sizes, default=0))
        least = max((_LAST_DIGITS[each.code] for each in found), default=0)
        errors = list(map(_largest_error, found))
        for each, error in zip(found, errors, strict=True):
            if error > max(_TOLERANCES[each.code], least) * self._scales[_field_of(each.steps)]:
                return False
        self.tick, self.error = tick, max([self.error, *errors])
        return True


def _field_of(steps: Steps) -> Steps:
    """The x of every agent is one field, so that one near zero is measured against the others."""
    return tuple(step if type(step) is str else None for step in steps)


def _largest_error(floats: _Floats) -> float:
    pairs = zip(floats.recorded, floats.replayed, strict=True)
    errors = (abs(old - new) for old, new in pairs if old != new and (old == old or new == new))
    return max((error if error == error else math.inf for error in errors), default=0)


def _floats(one: Any, other: Any, steps: Steps) -> Iterator[_Floats]:
    kind = type(one)
    if kind is not type(other) or not same(_frame_of(one), _frame_of(other)):
        raise _Unlike
    if kind is float:
        yield _Floats(steps, [one], [other], "d")
    elif _has_floats(one):
        yield _Floats(steps, _cells(one), _cells(other), NUMERIC[one.dtype])
    elif isinstance(one, Shared | Typed):
        yield from _floats(one.value, other.value, steps)
    elif isinstance(one, dict):
        for key, old, new in zip(one, one.values(), other.values(), strict=True):
            yield from _floats(old, new, (*steps, key))
    elif kind in (list, tuple):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from _floats(*pair, (*steps, index))


def _frame_of(value: Any) -> Any:
    """All of a value but its floats and the values within it."""
    if type(value) is float:
        return None
    if _has_floats(value):
        return [value.dtype, value.shape]
    if isinstance(value, Instance):
        return [list(value.shape), value.label]
    if isinstance(value, Shared | Typed):
        return value.label if isinstance(value, Shared) else [value.class_name, value.details]
    if isinstance(value, dict):
        return list(value)
    return len(value) if type(value) in (list, tuple) else value


def _has_floats(value: Any) -> bool:
    return type(value) is Array and type(value.data) is bytes and value.dtype[0] in "fc"


def _cells(array: Array) -> list[float]:
    if array.dtype[0] == "c":
        return [part for cell in array.cells() for part in cell.value]
    return array.cells()
