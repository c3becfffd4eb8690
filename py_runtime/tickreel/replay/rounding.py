"""Tells whether a replay differs from its reel only in the last digits of floats."""

import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import median_low
from typing import Any, NamedTuple

from tickreel.errors import TickreelError
from tickreel.sim.changes import Steps, same
from tickreel.sim.values import decode
from tickreel.sim.values.nodes import NUMERIC, Array, Instance, Shared, Typed

# As a share of a number's size, for each type of float.
_TOLERANCES = {"e": 4e-3, "f": 1e-5, "d": 1e-9}
# A double may be worked out from float32s, and so be off by their last digit.
_LAST_DIGIT_OF_FLOAT32 = 1.2e-7


class _Unlike(Exception):
    """Two states differ in more than their floats."""


class _Floats(NamedTuple):
    """One float or array on both sides. `code` is that of its type, as `struct` has it.

    The x of every agent is one `field`, as that has None for a list's index.
    """

    field: Steps
    recorded: list[float]
    replayed: list[float]
    code: str


class Closeness:
    """How near a replay has stayed to the reel's stored states, up to `tick`.

    A `running_sum` only grows, so its error is measured against what it has gained meanwhile.
    """

    def __init__(self, running_sum: str | None) -> None:
        self.tick: int | None = None
        self.error = 0.0
        self._running_sum = running_sum
        self._last_sums = 0.0, 0.0

    def add(self, tick: int, recorded: bytes, replayed: bytes) -> bool:
        """Says whether these two are close."""
        try:
            found = list(_floats(decode(recorded), decode(replayed), ()))
        except (_Unlike, TickreelError):
            return False
        differing: defaultdict[tuple[Steps, str], list[tuple[float, float]]] = defaultdict(list)
        for each in found:
            pairs = list(zip(each.recorded, each.replayed, strict=True))
            if self._running_sum is not None and each.field == (self._running_sum,):
                pairs = [self._gained(*pairs[0])]
            differing[each.field, each.code] += [
                (old, new) for old, new in pairs if old != new and (old == old or new == new)
            ]
        least = _LAST_DIGIT_OF_FLOAT32 * any(each.code == "f" for each in found)
        error = self.error
        for (_, code), pairs in differing.items():
            if pairs and not _are_close(pairs, max(_TOLERANCES[code], least)):
                return False
            error = max([error, *(abs(old - new) for old, new in pairs)])
        self.tick, self.error = tick, error
        return True

    def _gained(self, old: float, new: float) -> tuple[float, float]:
        (last_old, last_new), self._last_sums = self._last_sums, (old, new)
        # The replay may have gone on from the reel's own sum.
        error = min(new - old, new - old - (last_new - last_old), key=abs)
        return old - last_old, old - last_old + error


def _are_close(pairs: list[tuple[float, float]], tolerance: float) -> bool:
    """A number near zero is measured against the others of its field that differ too."""
    typical = median_low(abs(old) for old, _ in pairs)
    sizes = ((abs(old - new), max(abs(old), typical)) for old, new in pairs)
    return all(math.isfinite(error) and error <= tolerance * size for error, size in sizes)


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
            yield from _floats(old, new, (*steps, key if type(key) is str else None))
    elif kind in (list, tuple):
        for index, pair in enumerate(zip(one, other, strict=True)):
            yield from _floats(*pair, (*steps, index if kind is tuple else None))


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
