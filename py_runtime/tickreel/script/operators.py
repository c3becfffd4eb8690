"""What the 16 operators do with their arguments, which are already evaluated."""

import math
import operator
from collections.abc import Callable
from typing import Any

from tickreel.script.data import checked_number
from tickreel.script.fault import Fault
from tickreel.sim.authored.wording import kind_of

# fmod is exact and keeps the sign of the dividend. The others are correctly rounded, so every
# runtime gets the same bits.
ON_NUMBERS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "mod": math.fmod,
    "min": min,
    "max": max,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
OPERATORS = ("not", "and", "or", "eq", "ne", *ON_NUMBERS)


def negate(value: object, path: str) -> bool:
    _require_boolean("not", value, path)
    return not value


def apply(name: str, left: Any, right: Any, path: str) -> Any:
    """The result of an operator with two arguments."""
    if name in ON_NUMBERS:
        return _calculate(name, left, right, path)
    if name in ("eq", "ne"):
        return _are_equal(name, left, right, path) == (name == "eq")
    _require_boolean(name, left, path)
    _require_boolean(name, right, path)
    return (left and right) if name == "and" else (left or right)


def _calculate(name: str, left: Any, right: Any, path: str) -> Any:
    for value in (left, right):
        if type(value) is not int and type(value) is not float:
            raise Fault(path, f"{name} takes numbers, not {kind_of(value)}")
    if right == 0 and name in ("div", "mod"):
        raise Fault(path, "division by zero; test the divisor with if first")
    result = ON_NUMBERS[name](left, right)
    return result if type(result) is bool else checked_number(result, path)


def _are_equal(name: str, left: object, right: object, path: str) -> bool:
    for value in (left, right):
        if type(value) is list or type(value) is dict:
            raise Fault(path, f"{name} takes scalars, not {kind_of(value)}; compare its parts")
    # Whole numbers are always ints, so two types never hold the same value, and true is not 1.
    return type(left) is type(right) and left == right


def _require_boolean(name: str, value: object, path: str) -> None:
    if type(value) is not bool:
        raise Fault(path, f"{name} takes true or false, not {kind_of(value)}; compare it first")
