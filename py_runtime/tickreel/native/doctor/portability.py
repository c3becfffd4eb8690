"""Which calls give other results in the browser than in CPython, and their replacements."""

import cmath
import math
import random
from types import BuiltinFunctionType, CodeType

import tickreel.math
from tickreel.native.doctor.outside_calls import Hazard

_ROUNDS = "rounds differently in the browser"
_INEXACT = (
    "sin cos tan asin acos atan atan2 exp log log2 log10 pow "
    "sinh cosh tanh asinh acosh atanh exp2 expm1 log1p cbrt erf erfc gamma lgamma"
)
_INEXACT_COMPLEX = "sin cos tan asin acos atan exp log log10 phase polar rect"


def _not_portable(problem: str) -> Hazard:
    return Hazard("not_portable", problem)


FLOAT_POWER = _not_portable(f"{_ROUNDS}; use x * x for a square, or tickreel.math.pow")
FLOAT_SUM = _not_portable(
    "of floats rounds differently from Python 3.12 on; use tickreel.math.sum or math.fsum"
)
LONG_ARRAY = _not_portable('of "l" or "L" has 4-byte items in the browser; use "q" or "Q"')
MAXSIZE = _not_portable("is 2**31 - 1 in the browser, which is 32-bit; write the number out")
HUGE_RANGE = _not_portable(
    "of a range with 2**31 items or more raises OverflowError in the browser, which is 32-bit; "
    "work with its ends, as randrange() does"
)
THREAD = _not_portable("starts a thread, and the browser has none; do that work in a job")
HASH = _not_portable("differs between processes and in the browser; use a hash from hashlib")
IDENTITY = _not_portable("differs between processes; number the objects with a counter")


def _replacement(name: str) -> Hazard:
    if name in tickreel.math.__all__:
        return _not_portable(f"{_ROUNDS}; use tickreel.math.{name}")
    return _not_portable(f"{_ROUNDS}; build it from tickreel.math's functions")


MATH: dict[BuiltinFunctionType, Hazard] = {
    **{getattr(math, name): _replacement(name) for name in _INEXACT.split()},
    **{getattr(cmath, name): _replacement("") for name in _INEXACT_COMPLEX.split()},
}
DISTRIBUTIONS: dict[CodeType, Hazard] = {
    method.__code__: _not_portable(f"{_ROUNDS}; use tick.random.{name}")
    for name, method in vars(random.Random).items()
    if name == "gauss" or name.endswith("variate")
}
CHOOSERS = {getattr(random.Random, name).__code__ for name in ("choice", "choices", "sample")}


def is_huge(thing: object) -> bool:
    return type(thing) is range and bool(thing[2**31 - 1 :])


def is_inexact(number: object) -> bool:
    return isinstance(number, float | complex)
