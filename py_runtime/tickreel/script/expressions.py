"""Each kind of expression as a closure. The compiler has checked what it passes in."""

import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

from tickreel.script.data import Copier, checked_number
from tickreel.script.fault import Fault
from tickreel.script.invocation import Invocation, Node, out_of_allocation
from tickreel.script.limits import MAX_NUMBER
from tickreel.sim.authored.wording import kind_of
from tickreel.sim.values.paths import json_path
from tickreel.sim.values.text import quote

_MIN_NUMBER = -MAX_NUMBER

# fmod is exact and keeps the sign of the dividend. The others are correctly rounded, so every
# runtime gets the same bits.
_ON_NUMBERS: dict[str, Callable[[Any, Any], Any]] = {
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
OPERATORS = ("not", "and", "or", "eq", "ne", *_ON_NUMBERS)

# Python's own operators, where they agree with the language for whole numbers that are not
# negative, the second of them above zero if it divides.
_ON_COUNTS: dict[str, Callable[[int, int], Any]] = {
    **_ON_NUMBERS,
    "eq": operator.eq,
    "ne": operator.ne,
    "mod": operator.mod,
}
del _ON_COUNTS["div"]


def literal(value: object) -> Node:
    return lambda run: value


def variable(name: str, path: str) -> Node:
    def evaluate(run: Invocation) -> Any:
        try:
            return run.locals[name]
        except KeyError:
            problem = f"the local {quote(name)} has no value yet; set it with let first"
            raise Fault(path, problem) from None

    return evaluate


def random(path: str) -> Node:
    return lambda run: checked_number(run.host.random(), path)


def get(keys: tuple[str | int, ...], path: str) -> Node:
    def evaluate(run: Invocation) -> Any:
        value: Any = run.observations
        for key in keys:
            if type(value) is dict and key in value and type(key) is str:
                value = value[key]
            else:
                value = _look_up(run.observations, keys, path)
                break
        kind = type(value)
        if kind is bool or (kind is int and _MIN_NUMBER <= value <= MAX_NUMBER):
            run.allocation -= 1
            if run.allocation < 0:
                raise out_of_allocation(path)
            return value
        return run.allocate(value, path)

    return evaluate


def _look_up(value: Any, keys: tuple[str | int, ...], path: str) -> Any:
    for position, key in enumerate(keys):
        if isinstance(key, str):
            wanted, fits = "an object", isinstance(value, Mapping)
            present = fits and key in value
        else:
            wanted, fits = "an array", isinstance(value, (list, tuple))
            present = fits and key < len(value)
        if not fits:
            holder = json_path("", *keys[:position])
            found = "an array" if isinstance(value, tuple) else kind_of(value)
            raise Fault(path, f"{holder} is {found}, not {wanted}; check the keys of this get")
        if not present:
            missing = json_path("", *keys[: position + 1])
            raise Fault(path, f"there is no {missing}; check the keys of this get")
        value = value[key]
    return value


def array(items: tuple[Node, ...], path: str) -> Node:
    return lambda run: run.allocate([item(run) for item in items], path)


def record(fields: tuple[tuple[str, Node], ...], path: str) -> Node:
    return lambda run: run.allocate({key: field(run) for key, field in fields}, path)


def constant(scalars: list[Any] | dict[str, Any], path: str) -> Node | None:
    """An array or object of literals, measured once. None if building it would fault."""
    copier = Copier(path)
    try:
        value = copier.copy(scalars)
    except Fault:
        return None
    units = copier.units

    def evaluate(run: Invocation) -> Any:
        run.allocation -= units
        if run.allocation < 0:
            raise out_of_allocation(path)
        return value.copy()

    return evaluate


def negation(argument: Node, path: str) -> Node:
    return lambda run: not _boolean("not", argument(run), path)


def operation(name: str, left: Node, right: Node, path: str) -> Node:
    return lambda run: _apply(name, left(run), right(run), path)


def suits_counts(name: str, right: object) -> bool:
    """Whether `operation_with_count` can do `name` with this second argument."""
    least = 1 if name == "mod" else 0
    return name in _ON_COUNTS and type(right) is int and right >= least


def operation_with_count(name: str, left: Node, right: int, path: str) -> Node:
    """A quicker `operation` for counters, whose second argument is a literal."""
    calculate = _ON_COUNTS[name]

    def evaluate(run: Invocation) -> Any:
        value = left(run)
        if type(value) is int and value >= 0:
            result = calculate(value, right)
            if result <= MAX_NUMBER:
                return result
        return _apply(name, value, right, path)

    return evaluate


def _apply(name: str, left: Any, right: Any, path: str) -> Any:
    """The result of an operator with two arguments."""
    if name in _ON_NUMBERS:
        return _calculate(name, left, right, path)
    if name in ("eq", "ne"):
        return _are_equal(name, left, right, path) == (name == "eq")
    left, right = _boolean(name, left, path), _boolean(name, right, path)
    return (left and right) if name == "and" else (left or right)


def _calculate(name: str, left: Any, right: Any, path: str) -> Any:
    for value in (left, right):
        if type(value) is not int and type(value) is not float:
            raise Fault(path, f"{name} takes numbers, not {kind_of(value)}")
    if right == 0 and name in ("div", "mod"):
        raise Fault(path, "division by zero; test the divisor with if first")
    result = _ON_NUMBERS[name](left, right)
    return result if type(result) is bool else checked_number(result, path)


def _are_equal(name: str, left: object, right: object, path: str) -> bool:
    for value in (left, right):
        if type(value) is list or type(value) is dict:
            raise Fault(path, f"{name} takes scalars, not {kind_of(value)}; compare its parts")
    # Whole numbers are always ints, so two types never hold the same value, and true is not 1.
    return type(left) is type(right) and left == right


def _boolean(name: str, value: object, path: str) -> bool:
    if type(value) is not bool:
        raise Fault(path, f"{name} takes true or false, not {kind_of(value)}; compare it first")
    return value
