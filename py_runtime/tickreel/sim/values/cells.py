"""What people want to know of a decoded array: its range, and how it differs from another."""

import math
import struct
from typing import Any

from msgspec import Struct

from tickreel.sim.values.nodes import NUMERIC, Array


class CellDifference(Struct, omit_defaults=True):
    """Of two arrays' `total` cells, `count` differ.

    `at` is the index of the largest `error`. That is None if no number can say it, as for a NaN.
    """

    count: int
    total: int
    at: list[int]
    error: float | None = None


def cell_difference(one: Any, other: Any) -> CellDifference | None:
    """None unless they are arrays of numbers with one shape, of which some cells differ."""
    if not (is_real(one) and is_real(other) and one.shape and one.shape == other.shape):
        return None
    count, place, largest = 0, 0, -1.0
    for index, (old, new) in enumerate(zip(one.cells(), other.cells(), strict=True)):
        if old != new and (old == old or new == new):
            count += 1
            error = abs(old - new)
            if (error := error if error == error else math.inf) > largest:
                place, largest = index, error
    at = []
    for length in reversed(one.shape):
        place, index = divmod(place, length or 1)
        at.append(index)
    error = largest if largest < math.inf else None
    return CellDifference(count, one.size, at[::-1], error) if count else None


def is_real(value: Any) -> bool:
    """Whether it is an array or scalar of numbers that have an order."""
    is_numeric = type(value) is Array and type(value.dtype) is str and value.dtype in NUMERIC
    return is_numeric and value.dtype[0] != "c"


def outline(array: Array) -> str:
    """Such as `float32 array 512x512, 0.0 to 1.5, mean 0.2`."""
    title = f"{array.class_name} {'x'.join(map(str, array.shape or ()))}"
    if not is_real(array) or not array.size:
        return title
    cells = array.cells()
    if array.dtype == "b1":
        return f"{title}, {sum(cells):,} true"
    numbers = [cell for cell in cells if cell == cell] if math.isnan(sum(cells)) else cells
    parts = [title]
    if numbers:
        low, high = (shortest(each, array.dtype) for each in (min(numbers), max(numbers)))
        mean = f"{low} to {high}, mean {sum(numbers) / len(numbers):.4g}"
        parts.append(f"all {low}" if low == high else mean)
    if len(numbers) < len(cells):
        parts.append(f"{len(cells) - len(numbers):,} NaN")
    return ", ".join(parts)


def shortest(cell: Any, dtype: Any) -> Any:
    """The float with the fewest digits that stands for a narrow one: 0.1, not 0.10000000149."""
    if dtype not in ("f2", "f4") or not math.isfinite(cell):
        return cell
    code = NUMERIC[dtype]
    # A rounded largest float16 is too large to pack, and a whole number is short already.
    for digits in range(1, 10) if cell % 1 else ():
        if struct.pack(code, short := float(f"{cell:.{digits}g}")) == struct.pack(code, cell):
            return short
    return cell
