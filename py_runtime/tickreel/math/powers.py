"""Exponentials, logarithms and powers: a table gets close, and a Taylor series does the rest."""

from math import copysign, e, fmod, frexp, inf, isfinite, isinf, isnan, isqrt, ldexp, sqrt

from tickreel.math.precision import (
    DOMAIN_ERROR,
    RANGE_ERROR,
    ROUNDER,
    SPLITTER,
    TABLE_BITS,
    Pair,
    as_float,
    divide,
    fixed_atan,
    fixed_to_pair,
    fixed_to_short_pair,
    multiply,
)

_EXP_STEP_BITS = 6
_EXP_STEPS = 1 << _EXP_STEP_BITS
_LOG_STEPS = 128

# Logarithms are taken of a number from this up to twice this. With 1 inside that range, a result
# near zero never comes from cancelling against log(2).
_LOWEST_FRACTION = 0.75

# exp() is certain to overflow above the first and to be zero below the second.
_EXP_HIGHEST = 710.0
_EXP_LOWEST = -746.0

_SUBNORMAL_MARGIN = 100
_SUBNORMAL_SCALE = 1 / (1 << _SUBNORMAL_MARGIN)


def _fixed_log_ratio(top: int, bottom: int) -> int:
    return 2 * fixed_atan(top - bottom, top + bottom, TABLE_BITS, hyperbolic=True)


def _log_table() -> dict[int, Pair]:
    """Return log(step / _LOG_STEPS) by step, by adding up the logs of neighbours' ratios."""
    first = int(_LOWEST_FRACTION * _LOG_STEPS)
    table = {}
    fixed = -_fixed_log_ratio(_LOG_STEPS, first)
    for step in range(first, 2 * first + 1):
        table[step] = fixed_to_short_pair(fixed)
        fixed += _fixed_log_ratio(step + 1, step)
    table[_LOG_STEPS] = (0.0, 0.0)  # exactly, without the error gathered on the way
    return table


def _exp_table() -> list[Pair]:
    """Return 2 to the power step / _EXP_STEPS, for each step."""
    root = 2 << TABLE_BITS
    for _ in range(_EXP_STEP_BITS):
        root = isqrt(root << TABLE_BITS)
    table = []
    fixed = 1 << TABLE_BITS
    for _ in range(_EXP_STEPS):
        table.append(fixed_to_pair(fixed))
        fixed = (fixed * root) >> TABLE_BITS
    return table


_LOGS = _log_table()
_POWERS_OF_TWO = _exp_table()
_FIXED_LN2 = _fixed_log_ratio(2, 1)
_LN2_HEAD, _LN2_TAIL = fixed_to_short_pair(_FIXED_LN2)
_LN2 = fixed_to_pair(_FIXED_LN2)
_LN10 = fixed_to_pair(3 * _FIXED_LN2 + _fixed_log_ratio(10, 8))
_EXP_STEP_HEAD = _LN2_HEAD / _EXP_STEPS
_EXP_STEP_TAIL = _LN2_TAIL / _EXP_STEPS
_EXP_STEPS_PER_UNIT = _EXP_STEPS / _LN2[0]


def exp(x: float, /) -> float:
    """Return e to the power x."""
    if type(x) is not float:
        x = as_float(x)
    if _EXP_LOWEST < x < _EXP_HIGHEST:
        return _exp(x, 0.0)
    if x < 0.0:
        return 0.0
    if isfinite(x):
        raise OverflowError(RANGE_ERROR)
    return x


def log(x: float, base: float = e, /) -> float:
    """Return the logarithm of x to the given base, or the natural one."""
    if base is e:
        return _checked_log(x)[0]
    return _checked_log(x)[0] / _checked_log(base)[0]


def log2(x: float, /) -> float:
    """Return the logarithm of x to base 2, which is exact for a power of 2."""
    return _log_in_units(x, _LN2)


def log10(x: float, /) -> float:
    """Return the logarithm of x to base 10, which is exact for a power of 10."""
    return _log_in_units(x, _LN10)


def pow(x: float, y: float, /) -> float:
    """Return x to the power y, as a float. Use it in place of `**` on floats."""
    if type(x) is not float:
        x = as_float(x)
    if type(y) is not float:
        y = as_float(y)
    if 0.0 < x < inf and -inf < y < inf:
        return _positive_pow(x, y)
    if y == 0.0 or x == 1.0:
        return 1.0
    if isnan(x) or isnan(y):
        return x + y
    if isinf(y):
        if x == -1.0:
            return 1.0
        return inf if (abs(x) > 1.0) == (y > 0.0) else 0.0
    size = _unsigned_pow(x, y)
    is_odd = abs(fmod(y, 2.0)) == 1.0
    return copysign(size, x) if is_odd else size


def _unsigned_pow(x: float, y: float) -> float:
    """Return abs(pow(x, y)) for an x that is zero, infinite or negative and a finite y."""
    if isinf(x):
        return inf if y > 0.0 else 0.0
    if x == 0.0 and y > 0.0:
        return 0.0
    if x == 0.0 or not y.is_integer():
        raise ValueError(DOMAIN_ERROR)
    return _positive_pow(-x, y)


def _positive_pow(x: float, y: float) -> float:
    if y == 2.0 and x < 1e150:
        return x * x
    if y == 0.5:
        return sqrt(x)
    if x == 1.0:
        return 1.0
    # exp() magnifies an error in its argument hundreds of times, so the product is a pair.
    log_high, log_low = _log(x, 0)
    high, low = multiply(y, log_high)
    if high <= _EXP_LOWEST:
        return 0.0
    if high >= _EXP_HIGHEST:
        raise OverflowError(RANGE_ERROR)
    return _exp(high, low + y * log_low)


def _exp(high: float, low: float) -> float:
    steps = (high * _EXP_STEPS_PER_UNIT + ROUNDER) - ROUNDER
    offset = (high - steps * _EXP_STEP_HEAD) + (low - steps * _EXP_STEP_TAIL)
    series = 1 / 24 + offset * (1 / 120 + offset * (1 / 720))
    series = 1 / 2 + offset * (1 / 6 + offset * series)
    series = offset + offset * offset * series

    doublings, step = divmod(int(steps), _EXP_STEPS)
    known, known_low = _POWERS_OF_TWO[step]
    fraction = known + (known_low + known * series)
    if doublings > -1022:
        return ldexp(fraction, doublings)  # raises OverflowError past the largest float
    # A multiplication rounds a subnormal the same way everywhere; a C library's ldexp may not.
    return ldexp(fraction, doublings + _SUBNORMAL_MARGIN) * _SUBNORMAL_SCALE


def _log_in_units(x: float, unit: Pair) -> float:
    high, low = _checked_log(x)
    if not isfinite(high):
        return high
    quotient, quotient_low = divide(high, low, *unit)
    return quotient + quotient_low


def _checked_log(x: float) -> Pair:
    if type(x) is not float:
        if isinstance(x, int):
            return _log_of_int(x)
        x = as_float(x)
    if 0.0 < x < inf:
        return _log(x, 0)
    if x <= 0.0:
        raise ValueError(DOMAIN_ERROR)
    return x, 0.0


def _log_of_int(number: int) -> Pair:
    if number <= 0:
        raise ValueError(DOMAIN_ERROR)
    # An int may be past the largest float.
    doublings = max(number.bit_length() - 1000, 0)
    return _log(float(number >> doublings), doublings)


def _log(x: float, doublings: int) -> Pair:
    """Return the logarithm of a positive x doubled so many times, to about 68 bits."""
    fraction, exponent = frexp(x)
    doublings += exponent
    if fraction < _LOWEST_FRACTION:
        fraction *= 2.0
        doublings -= 1
    step = int(fraction * _LOG_STEPS + 0.5)
    known, known_low = _LOGS[step]
    nearest = step / _LOG_STEPS

    # log(fraction / nearest) = 2 * atanh(ratio / 2), for ratio = gap / (nearest + gap / 2).
    gap = fraction - nearest
    half_gap = 0.5 * gap
    mean = nearest + half_gap
    ratio = gap / mean
    square = ratio * ratio
    series = ratio * square * (1 / 12 + square * (1 / 80 + square * (1 / 448)))

    # Redo that division with 26-bit pieces, whose products are exact.
    spread = ratio * SPLITTER
    ratio_head = spread - (spread - ratio)
    spread = half_gap * SPLITTER
    half_gap_head = spread - (spread - half_gap)
    left_over = (gap - ratio_head * nearest) - ratio_head * half_gap_head
    left_over -= ratio_head * (half_gap - half_gap_head)

    coarse = doublings * _LN2_HEAD + known
    head = coarse + ratio_head
    rest = (coarse - head) + ratio_head
    rest += (doublings * _LN2_TAIL + known_low) + (left_over / mean + series)
    high = head + rest
    return high, (head - high) + rest
