"""Which calls give other results in the browser than in CPython, and their replacements."""

import cmath
import math
import random
from types import BuiltinFunctionType, CodeType

import tickreel.math
from tickreel.native.doctor.outside_calls import Hazard

ROUNDS = "rounds differently in the browser"
_INEXACT = (
    "sin cos tan asin acos atan atan2 exp log log2 log10 pow "
    "sinh cosh tanh asinh acosh atanh exp2 expm1 log1p cbrt erf erfc gamma lgamma"
)
_INEXACT_COMPLEX = "sin cos tan asin acos atan exp log log10 phase polar rect"


def not_portable(problem: str) -> Hazard:
    return Hazard("not_portable", problem)


FLOAT_POWER = not_portable(f"{ROUNDS}; use x * x for a square, or tickreel.math.pow")
FLOAT_SUM = not_portable(
    "of floats rounds differently from Python 3.12 on; use tickreel.math.sum or math.fsum"
)
LONG_ARRAY = not_portable('of "l" or "L" has 4-byte items in the browser; use "q" or "Q"')
MAXSIZE = not_portable("is 2**31 - 1 in the browser, which is 32-bit; write the number out")
HUGE_RANGE = not_portable(
    "of a range with 2**31 items or more raises OverflowError in the browser, which is 32-bit; "
    "work with its ends, as randrange() does"
)
THREAD = not_portable("starts a thread, and the browser has none; do that work in a job")
HASH = not_portable("differs between processes and in the browser; use a hash from hashlib")
IDENTITY = not_portable("differs between processes; number the objects with a counter")


def replacement(name: str, use: str = "tickreel.math.{}") -> Hazard:
    if name in tickreel.math.__all__:
        return not_portable(f"{ROUNDS}; use {use.format(name)}")
    return not_portable(f"{ROUNDS}; build it from tickreel.math's functions")


MATH: dict[BuiltinFunctionType, Hazard] = {
    **{getattr(math, name): replacement(name) for name in _INEXACT.split()},
    **{getattr(cmath, name): replacement("") for name in _INEXACT_COMPLEX.split()},
}
DISTRIBUTIONS: dict[CodeType, Hazard] = {
    method.__code__: not_portable(f"{ROUNDS}; use tick.random.{name}")
    for name, method in vars(random.Random).items()
    if name == "gauss" or name.endswith("variate")
}
CHOOSERS = {getattr(random.Random, name).__code__ for name in ("choice", "choices", "sample")}


def is_huge(thing: object) -> bool:
    return type(thing) is range and bool(thing[2**31 - 1 :])


def is_inexact(number: object) -> bool:
    return isinstance(number, float | complex)
