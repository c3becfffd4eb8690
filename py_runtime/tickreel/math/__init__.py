"""Maths that gives the same bits on every platform and Python version.

The standard `math.sin`, `math.exp`, float `**` and their kin call the C library, whose last bit
differs between a desktop and a browser. The functions here use only operations that IEEE 754
defines exactly. In most programs `from tickreel import math` can replace `import math`.

Recordings depend on these bits: a change to any result, even a more accurate one, breaks them.
"""

# These are exact or rounded once, so the standard ones are already portable.
from math import (
    ceil,
    comb,
    copysign,
    degrees,
    e,
    fabs,
    factorial,
    floor,
    fmod,
    frexp,
    fsum,
    gcd,
    inf,
    isclose,
    isfinite,
    isinf,
    isnan,
    isqrt,
    lcm,
    ldexp,
    modf,
    nan,
    nextafter,
    perm,
    pi,
    prod,
    radians,
    remainder,
    sqrt,
    tau,
    trunc,
    ulp,
)

from tickreel.math.inverse_trig import acos, asin, atan, atan2
from tickreel.math.powers import exp, log, log2, log10, pow
from tickreel.math.sums import dist, hypot, sum
from tickreel.math.trig import cos, sin, tan

__all__ = [
    "acos",
    "asin",
    "atan",
    "atan2",
    "ceil",
    "comb",
    "copysign",
    "cos",
    "degrees",
    "dist",
    "e",
    "exp",
    "fabs",
    "factorial",
    "floor",
    "fmod",
    "frexp",
    "fsum",
    "gcd",
    "hypot",
    "inf",
    "isclose",
    "isfinite",
    "isinf",
    "isnan",
    "isqrt",
    "lcm",
    "ldexp",
    "log",
    "log2",
    "log10",
    "modf",
    "nan",
    "nextafter",
    "perm",
    "pi",
    "pow",
    "prod",
    "radians",
    "remainder",
    "sin",
    "sqrt",
    "sum",
    "tan",
    "tau",
    "trunc",
    "ulp",
]
