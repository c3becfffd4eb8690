"""numpy's arrays and scalars, to and from the form that needs no numpy."""

import functools
import math
import struct
import sys
from collections.abc import Callable
from typing import Any

from tickreel.errors import Damaged, PackageMissing, Unsupported
from tickreel.sim.values.nodes import NUMERIC, Array
from tickreel.sim.values.wire import MAX_VALUE_BYTES, MAX_VALUES, NAN

LARGE_BYTES = 4096
_PACKERS = {code: struct.Struct(f"<{letter}").pack for code, letter in NUMERIC.items()}
# The narrowest type for each number of bits.
_SIZES = [next(size for size in (1, 2, 4, 8) if bits <= 8 * size) for bits in range(65)]
_UNSIGNED, _SIGNED = ([f"{sign}{size}" for size in _SIZES] for sign in "ui")
_FEW_CELLS = 32  # up to here, Python's own functions take less time than a call to numpy


def is_numpy(value: object) -> bool:
    return is_numpy_type(type(value))


def is_numpy_type(kind: type) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and issubclass(kind, (numpy.ndarray, numpy.generic))


def from_numpy(value: Any) -> Any:
    """An Array. Raises TypeError for a type whose bits depend on the machine, like longdouble."""
    numpy = sys.modules["numpy"]
    shape = list(value.shape) if isinstance(value, numpy.ndarray) else None
    array = numpy.asarray(value)
    kind, code = array.dtype.kind, array.dtype.str[1:]
    if kind in "iu":
        narrow = _narrowest(array)
        return Array(narrow, shape, _bytes_of(array.astype(f"<{narrow}", copy=False)), code)
    if code in NUMERIC:
        flat = array.astype(f"<{code}", copy=False).ravel()
        if kind != "b":
            flat = _with_one_nan(numpy, flat if kind == "f" else flat.view(flat.real.dtype))
        return Array(code, shape, _bytes_of(flat))
    if kind in "fc":
        raise TypeError(type(value))
    if kind in "mM":
        array = array.astype("i8")
    if array.dtype.names:
        return Array(numpy.lib.format.dtype_to_descr(array.dtype), shape, array.ravel().tolist())
    return Array(kind if kind in "OT" else code, shape, array.ravel().tolist())


def few_floats(value: Any) -> Array | None:
    """What `from_numpy` gives for a short row of floats without a NaN, in a third of the time."""
    numpy = sys.modules.get("numpy")
    if numpy is None or type(value) is not numpy.ndarray or value.ndim != 1:
        return None
    code = _float_codes(numpy).get(value.dtype)
    if code is None or len(value) > _FEW_CELLS or math.isnan(sum(value.tolist())):
        return None
    return Array(code, [len(value)], value.tobytes())


@functools.cache
def _float_codes(numpy: Any) -> dict[Any, str]:
    return {numpy.dtype(f"<{code}"): code for code in ("f4", "f8")}


def scalar_converter(kind: type) -> Callable[[Any], Array] | None:
    """`from_numpy` for a type of plain numbers, without numpy's cost for each call."""
    numpy = sys.modules["numpy"]
    if kind.__module__ != "numpy" or not issubclass(kind, numpy.integer | numpy.floating):
        return None
    code = numpy.dtype(kind).str[1:]
    if code not in NUMERIC:
        return None

    def from_integer(value: Any) -> Array:
        narrow = _fitting(number := int(value), number)
        return Array(narrow, None, _PACKERS[narrow](number), code)

    def from_float(value: Any) -> Array:
        return Array(code, None, _PACKERS[code](value)) if value == value else from_numpy(value)

    return from_float if code[0] == "f" else from_integer


def to_numpy(array: Array, items: list[Any] | None) -> Any:
    """`items` are the loaded ones of an array that is not numeric."""
    try:
        import numpy
    except ModuleNotFoundError:
        raise PackageMissing("The reel holds a numpy array; install numpy.") from None
    try:
        if items is None:
            flat = numpy.frombuffer(array.data, f"<{array.dtype}")
            flat = flat.astype(array.int_type or array.dtype)
        else:
            flat = _filled(numpy, numpy.lib.format.descr_to_dtype(array.dtype), items)
        return flat[0] if array.shape is None else flat.reshape(array.shape)
    except (TypeError, ValueError, LookupError, OverflowError, SyntaxError):
        raise Damaged("a stored array does not fit its type") from None


def is_well_formed(array: Array) -> bool:
    shape = [] if array.shape is None else array.shape
    if type(shape) is not list or len(shape) > 64 or type(array.dtype) not in (str, list):
        return False
    if not all(type(size) is int and size >= 0 for size in shape):
        return False
    if math.prod(size for size in shape if size) > (MAX_VALUES if 0 in shape else MAX_VALUE_BYTES):
        return False
    if type(array.dtype) is str and array.dtype in NUMERIC:
        size = math.prod(shape) * int(array.dtype[1:])
        is_int = array.dtype[0] in "iu"
        return (
            type(array.data) is bytes and len(array.data) == size and is_int == bool(array.int_type)
        )
    return type(array.data) is list and len(array.data) == math.prod(shape)


def _narrowest(array: Any) -> str:
    if array.size == 0 or array.dtype.str[1:] == "u1":
        return "u1"
    if array.size <= _FEW_CELLS:
        cells = array.ravel().tolist()
        low, high = min(cells), max(cells)
    else:
        low, high = int(array.min()), int(array.max())
    return _fitting(low, high)


def _fitting(low: int, high: int) -> str:
    if low >= 0:
        return _UNSIGNED[high.bit_length()]
    return _SIGNED[max(~low, high).bit_length() + 1]


def _with_one_nan(numpy: Any, floats: Any) -> Any:
    witness = sum(floats.tolist()) if floats.size <= _FEW_CELLS else floats.min()
    if witness != witness:
        floats = floats.copy()
        floats[numpy.isnan(floats)] = NAN
    return floats


def _bytes_of(array: Any) -> bytes | memoryview:
    """A large array is not copied, so its bytes hold only until the program goes on."""
    return array.tobytes() if array.nbytes < LARGE_BYTES else memoryview(array.ravel().view("u1"))


def _filled(numpy: Any, dtype: Any, items: list[Any]) -> Any:
    if dtype.itemsize * len(items) > 8 * MAX_VALUE_BYTES:
        raise Unsupported("A stored array is too large to load.")
    flat = numpy.empty(len(items), dtype)
    target = flat.view("i8") if dtype.kind in "mM" else flat
    for index, item in enumerate(items):
        target[index] = item
    return flat
