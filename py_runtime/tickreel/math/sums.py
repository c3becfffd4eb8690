"""Sums and lengths. Python 3.12 changed how the standard ones round."""

from collections.abc import Iterable
from math import fabs, frexp, fsum, inf, isnan, ldexp, nan, sqrt
from typing import Any, TypeVar, overload

from tickreel.math.precision import as_float

_Value = TypeVar("_Value")
_Start = TypeVar("_Start")


@overload
def sum(values: Iterable[_Value], /) -> _Value | int: ...
@overload
def sum(values: Iterable[_Value], /, start: _Start) -> _Value | _Start: ...
def sum(values: Iterable[Any], /, start: Any = 0) -> Any:
    """Add the values to `start` from left to right, rounding after each."""
    if isinstance(start, (str, bytes, bytearray)):
        raise TypeError(f"sum() can't sum {type(start).__name__} values; use join() instead")
    total = start
    for value in values:
        total = total + value  # += would change a mutable start
    return total


def hypot(*coordinates: float) -> float:
    """Return the distance from the origin to a point."""
    if len(coordinates) == 2:
        x = fabs(coordinates[0])
        y = fabs(coordinates[1])
        square = x * x + y * y
        if 1e-280 < square < inf:
            return sqrt(square)
    return _scaled_length([fabs(coordinate) for coordinate in coordinates])


def dist(p: Iterable[float], q: Iterable[float], /) -> float:
    """Return the distance between two points."""
    start = tuple(p)
    end = tuple(q)
    if len(start) != len(end):
        raise ValueError("both points must have the same number of dimensions")
    return hypot(*[as_float(a) - as_float(b) for a, b in zip(start, end, strict=True)])


def _scaled_length(sizes: list[float]) -> float:
    """Scale by a power of two first, so that no square overflows or vanishes."""
    if inf in sizes:
        return inf
    if any(map(isnan, sizes)):
        return nan
    exponent = frexp(max(sizes, default=0.0))[1]
    # The scale has to be a normal float both ways.
    scale = ldexp(1.0, min(max(exponent, -1000), 1000))
    scaled = [size / scale for size in sizes]
    return sqrt(fsum([size * size for size in scaled])) * scale
