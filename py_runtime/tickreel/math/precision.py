"""Two ways to carry more than a float's 53 bits.

A *pair* is two floats, `high` and a smaller `low`, whose unrounded sum is the number.
A *fixed* number is an int that counts units of `2 ** -bits`. Constants and tables are computed in
that form at import, so none has to be taken on trust.
"""

from math import ldexp

Pair = tuple[float, float]

TABLE_BITS = 120
DOMAIN_ERROR = "math domain error"
RANGE_ERROR = "math range error"

# Adding this and taking it away rounds to a whole number, faster than round() does.
ROUNDER = float(3 << 51)

# Multiplying by this is the first step of Veltkamp's split of a float into two 26-bit halves.
SPLITTER = float((1 << 27) + 1)


def as_float(number: float) -> float:
    """Convert as `math` does: unlike `float()`, this refuses a string."""
    return ldexp(number, 0)


def multiply(left: float, right: float) -> Pair:
    """Return the exact product (Dekker's method), provided no step overflows or underflows."""
    spread = left * SPLITTER
    left_head = spread - (spread - left)
    left_tail = left - left_head
    spread = right * SPLITTER
    right_head = spread - (spread - right)
    right_tail = right - right_head

    product = left * right
    error = left_head * right_head - product
    error += left_head * right_tail
    error += left_tail * right_head
    return product, error + left_tail * right_tail


def divide(top: float, top_low: float, bottom: float, bottom_low: float) -> Pair:
    """Divide one pair by another."""
    quotient = top / bottom
    product, error = multiply(quotient, bottom)
    left_over = (top - product) - error + (top_low - quotient * bottom_low)
    return quotient, left_over / (bottom + bottom_low)


def fixed_atan(top: int, bottom: int, bits: int, *, hyperbolic: bool = False) -> int:
    """Sum the Taylor series of atan or atanh of a small positive fraction."""
    power = (top << bits) // bottom
    top_squared = top * top
    bottom_squared = bottom * bottom
    total = 0
    sign = 1
    degree = 1
    while power:
        total += sign * (power // degree)
        power = power * top_squared // bottom_squared
        degree += 2
        if not hyperbolic:
            sign = -sign
    return total


def fixed_to_pair(fixed: int, bits: int = TABLE_BITS) -> Pair:
    high = ldexp(fixed, -bits)
    return high, ldexp(fixed - int(ldexp(high, bits)), -bits)


def fixed_to_short_pair(fixed: int, bits: int = TABLE_BITS) -> Pair:
    """Keep 32 binary places in the high part, so that its small multiples and sums are exact."""
    head, tail = divmod(fixed, 1 << (bits - 32))
    return ldexp(head, -32), ldexp(tail, -bits)
