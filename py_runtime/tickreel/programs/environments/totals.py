"""Running totals of all that an environment has returned, so that no difference is forgotten."""

import functools
import math
import operator
import sys
import zlib
from collections.abc import Mapping
from typing import Any

_FEW = 64  # up to this many numbers are quicker without numpy


@functools.cache
def _weights(count: int) -> tuple[float, ...]:
    return tuple(2 + index * 0.6180339887498949 % 1 for index in range(count))


@functools.lru_cache(maxsize=16)
def _weights_array(count: int) -> Any:
    return 2 + sys.modules["numpy"].arange(count) * 0.6180339887498949 % 1


class Totals:
    """A sum of floats, which may differ in its last digits, and a checksum of all else.

    A float counts with its size, its sign and its place in its array, and the sum only grows. So
    neither a swap nor a changed sign is lost, and rounding stays small beside the sum.
    """

    def __init__(self, sum: float = 0.0, checksum: int = 0) -> None:
        self.sum, self.checksum = sum, checksum

    def add(self, value: Any) -> Any:
        """Counts the value, and returns it with Python's own numbers for numpy's."""
        kind = type(value)
        if kind is dict:
            return value and self._add_dict(value)
        if kind is float:
            self._add_float(value)
        elif kind is int or kind is bool:
            self._check(b"%x," % value)
        elif hasattr(value, "__array__"):
            return self._add_array(sys.modules["numpy"].asarray(value))
        elif isinstance(value, str):
            self._check(value.encode(errors="surrogatepass"))
        elif isinstance(value, Mapping):
            return self._add_dict(value)
        elif isinstance(value, list | tuple):
            return (list if isinstance(value, list) else tuple)(map(self.add, value))
        return value

    def _add_dict(self, items: Mapping[Any, Any]) -> dict[Any, Any]:
        added = {}
        for key, value in items.items():
            if value is False:  # the commonest value of all
                self.checksum = zlib.crc32(b"0,", self.checksum)
                added[key] = False
            else:
                added[key] = self.add(value)
        return added

    def _add_float(self, value: float) -> None:
        if math.isfinite(total := self.sum + (2 * abs(value) + value)):
            self.sum = total
            if value.is_integer():  # as most rewards are, and a large sum would hide a change
                self.checksum = zlib.crc32(b"%x;" % int(value), self.checksum)
        else:
            self._check(b"%.3e" % value)

    def _add_array(self, array: Any) -> Any:
        kind = array.dtype.kind
        if kind == "f" and array.ndim:
            self._add_floats(array if array.ndim == 1 else array.ravel())
        elif kind == "f":
            self._add_float(float(array))
            # Its type tells how many of its digits count.
            return float(array) if array.itemsize == 8 else array[()]
        elif kind in "biu" and array.ndim:
            is_bytes = array.dtype.char in "?B"
            self._check((array if is_bytes else array.astype("<i8")).tobytes())
        else:
            return self.add(array.tolist())
        return array

    def _add_floats(self, flat: Any) -> None:
        if len(flat) <= _FEW:
            numbers = flat.tolist()
            if sum(sizes := [*map(abs, numbers)]) < 1e300:  # so none is infinite or NaN
                numbers += map(operator.mul, sizes, _weights(len(sizes)))
                self.sum += math.fsum(numbers)
                return
        wide = flat.astype("f8")
        if not (is_usual := abs(wide) < 1e290).all():
            self._check(is_usual.tobytes())
            wide[~is_usual] = 0
        self.sum += float((abs(wide) * _weights_array(len(wide)) + wide).sum())

    def _check(self, data: bytes) -> None:
        self.checksum = zlib.crc32(data, self.checksum)
