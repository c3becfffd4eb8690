"""Which of numpy's results differ in the browser. numpy is used only if the program imported it."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any

from tickreel.native.doctor.outside_calls import Hazard
from tickreel.native.doctor.portability import ROUNDS, not_portable, replacement

_WIDE = "give the array dtype=numpy.int64"
_ELEMENTWISE = (
    "sin cos tan arcsin arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh exp exp2 "
    "expm1 log log2 log10 log1p logaddexp cbrt power float_power"
)
_PRODUCTS = "dot vdot inner matmul tensordot einsum"
_LINEAR_ALGEBRA = "norm inv pinv solve det eig eigh eigvals svd qr lstsq cholesky"
_EXACT_EXPONENTS = (-1, 0, 0.5, 1, 2)
# Given an int that is too large for the default, these choose 64 bits in the browser too.
_WIDENING = ("array", "asarray", "full", "arange")
_NARROW = range(-(2**31), 2**31)

NAMES = {
    "numpy": [*_ELEMENTWISE.split(), *_PRODUCTS.split(), "argsort"],
    "numpy.linalg": _LINEAR_ALGEBRA.split(),
}
PRODUCT = not_portable(f"{ROUNDS}; multiply and add instead, as in (a * b).sum()")
_NORM = not_portable(f"{ROUNDS}; use numpy.sqrt((a * a).sum())")
_SOLVER = not_portable(f"{ROUNDS}; work it out with + - * / and numpy.sqrt")
_TIES = not_portable('orders equal items differently in the browser; pass kind="stable"')
OVERFLOW = not_portable(
    f"gives a number that overflows numpy's default integer, of 32 bits in the browser; {_WIDE}",
)
_BYTES = not_portable(f"depends on numpy's default integer, of 32 bits in the browser; {_WIDE}")


def is_numpy(thing: Any) -> bool:
    """Whether it is a function, class, method or value of numpy."""
    owner = getattr(thing, "__self__", None) if callable(thing) else None
    homes = (type(thing).__module__, type(owner).__module__, getattr(thing, "__module__", None))
    return any(str(home).partition(".")[0] == "numpy" for home in homes)


def is_array(thing: object) -> bool:
    numpy = sys.modules.get("numpy")
    return numpy is not None and isinstance(thing, numpy.ndarray | numpy.generic)


def is_inexact(thing: Any) -> bool:
    return is_array(thing) and thing.dtype.kind in "fc"


def is_inexact_power(exponent: Any) -> bool:
    """numpy works out squares and square roots of an array exactly."""
    return not (isinstance(exponent, int | float) and exponent in _EXACT_EXPONENTS)


def overflows(value: Any) -> bool:
    if not _has_default_integer(value) or value.size == 0:
        return False
    return int(value.min()) not in _NARROW or int(value.max()) not in _NARROW


def hazard_of(
    function: Any, arguments: tuple[Any, ...], named: dict[str, Any], result: Any
) -> Hazard | None:
    name, owner = getattr(function, "__name__", ""), getattr(function, "__self__", None)
    if is_array(owner):
        arguments = (owner, *arguments)
    if name == "argsort":
        return _TIES if _has_unstable_ties(arguments, named) else None
    if name == "tobytes" and _has_default_integer(owner):
        return _BYTES
    if is_inexact(result[0] if isinstance(result, tuple) and result else result):
        if name in _ELEMENTWISE.split():
            return _elementwise(name)
        if name in _PRODUCTS.split():
            return PRODUCT
        if name in NAMES["numpy.linalg"]:
            return _NORM if name == "norm" else _SOLVER
    return OVERFLOW if overflows(result) else None


def mark_if_wide(
    function: Any, arguments: tuple[Any, ...], named: dict[str, Any], result: Any
) -> Any:
    """Turns an integer that has 64 bits in the browser too from a C long into a long long.

    The two are equal here, so the type can say which integers are the default.
    """
    if not _has_default_integer(result):
        return result
    given = (function, getattr(function, "__self__", None), *arguments, *named.values())
    if any(each is int for each in given):
        return result
    name = getattr(function, "__name__", "")
    is_chosen = name == "integers" or (name in _WIDENING and overflows(result))
    if not is_chosen and not any(map(_is_wide, given)):
        return result
    return result.view("q")


def _is_wide(given: Any) -> bool:
    if is_array(given):
        return bool(given.dtype.char in "qI")
    if type(given) is str:
        return given in ("int64", "i8")
    return given is sys.modules["numpy"].int64


def watch_libraries(watch: Callable[[Any], Any]) -> None:
    """Puts `watch(function)` wherever a library would find one of numpy's inexact functions."""
    real = [
        getattr(sys.modules[module], name)
        for module, names in NAMES.items()
        for name in names
        if module in sys.modules
    ]
    watched = {id(function): watch(function) for function in real}
    for name, module in list(sys.modules.items()) if watched else ():
        if issubclass(type(module), ModuleType) and (name in NAMES or not name.startswith("numpy")):
            names = object.__getattribute__(module, "__dict__")
            names.update({key: watched[id(it)] for key, it in names.items() if id(it) in watched})


def _elementwise(name: str) -> Hazard:
    portable = {"power": "pow", "float_power": "pow"}.get(name, name.replace("arc", "a"))
    return replacement(portable, "numpy.vectorize(tickreel.math.{})")


def _has_default_integer(value: Any) -> bool:
    return is_array(value) and value.dtype.char == "l" and value.dtype.itemsize == 8


def _has_unstable_ties(arguments: tuple[Any, ...], named: dict[str, Any]) -> bool:
    kind = arguments[2] if len(arguments) > 2 else named.get("kind")
    if not arguments or named.get("stable") or kind in ("stable", "mergesort"):
        return False
    numpy = sys.modules["numpy"]
    axis = arguments[1] if len(arguments) > 1 else named.get("axis", -1)
    ordered = numpy.sort(arguments[0], axis=axis)
    ordered = numpy.moveaxis(ordered, axis or 0, 0)
    return bool((ordered[1:] == ordered[:-1]).any())
