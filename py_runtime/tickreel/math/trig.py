"""Sine, cosine and tangent.

The general way takes away whole quarter turns and sums a Taylor series. Most sines and cosines
take a faster one, from the nearest entry in a table.
"""

from math import factorial, floor, isinf, isnan, isqrt, pi

from tickreel.math.precision import (
    DOMAIN_ERROR,
    ROUNDER,
    TABLE_BITS,
    Pair,
    as_float,
    divide,
    fixed_atan,
    fixed_to_pair,
    fixed_to_short_pair,
)

# Enough places of pi/2 (by Machin's formula) to leave over 100 good bits of the largest float.
_PI_BITS = 1280
_HALF_PI = 8 * fixed_atan(1, 5, _PI_BITS) - 2 * fixed_atan(1, 239, _PI_BITS)

# pi/2 in three pieces. The first two are short, so that their multiples are exact.
_HALF_PI_HEAD = fixed_to_short_pair(_HALF_PI >> (_PI_BITS - TABLE_BITS))[0]
_HALF_PI_MIDDLE = ((_HALF_PI >> (_PI_BITS - 64)) % (1 << 32)) / (1 << 64)
_HALF_PI_TAIL = (_HALF_PI % (1 << (_PI_BITS - 64))) / (1 << _PI_BITS)
_EXACT_MULTIPLES_BELOW = 1e6
_QUARTERS_PER_RADIAN = 2.0 / pi

_STEP_HALVINGS = 7
_QUARTER_STEPS = 1 << _STEP_HALVINGS
_TURN_STEPS = 4 * _QUARTER_STEPS
_STEP_HEAD = _HALF_PI_HEAD / _QUARTER_STEPS
_STEP_TAIL = (_HALF_PI_MIDDLE + _HALF_PI_TAIL) / _QUARTER_STEPS
_STEPS_PER_RADIAN = _QUARTERS_PER_RADIAN * _QUARTER_STEPS
_EXACT_STEPS_BELOW = 1e4

# In a smaller result, the rounding of the offset from the table's entry would show.
_TABLE_ACCURATE_ABOVE = 0.07

# Taylor coefficients, named by degree. The first terms left out are under 0.02 ulp at pi/4.
_SIN3, _SIN5, _SIN7, _SIN9, _SIN11, _SIN13, _SIN15, _SIN17 = (
    1 / factorial(degree) for degree in range(3, 18, 2)
)
_COS4, _COS6, _COS8, _COS10, _COS12, _COS14, _COS16 = (
    1 / factorial(degree) for degree in range(4, 17, 2)
)


def _sine_table() -> list[tuple[float, float, float]]:
    """Return the sine, as a pair, and the cosine at each step of a whole turn."""
    one = 1 << TABLE_BITS
    step_cosine = 0
    for _ in range(_STEP_HALVINGS):
        step_cosine = isqrt((one + step_cosine) * one // 2)  # the half-angle formula
    step_sine = isqrt(one * one - step_cosine * step_cosine)

    # sin(a + step) = 2 * cos(step) * sin(a) - sin(a - step)
    fixed = [0, step_sine]
    while len(fixed) <= _QUARTER_STEPS:
        fixed.append((2 * step_cosine * fixed[-1] >> TABLE_BITS) - fixed[-2])

    rising = [fixed_to_pair(sine) for sine in fixed]
    sines = rising[:-1] + rising[:0:-1]
    sines += [(-high, -low) for high, low in sines]
    cosines = sines[_QUARTER_STEPS:] + sines[:_QUARTER_STEPS]
    return [(high, low, cosine) for (high, low), (cosine, _) in zip(sines, cosines, strict=True)]


_SINES = _sine_table()


def sin(x: float, /) -> float:
    """Return the sine of x radians."""
    return _shifted_sine(x, 0)


def cos(x: float, /) -> float:
    """Return the cosine of x radians."""
    return _shifted_sine(x, _QUARTER_STEPS)


def tan(x: float, /) -> float:
    """Return the tangent of x radians."""
    if type(x) is not float:
        x = as_float(x)
    if -1e-9 < x < 1e-9:
        return x
    quarters, high, low = _reduce(x)
    sine, sine_low = _normalize(*_sine(high, low))
    cosine, cosine_low = _normalize(*_cosine(high, low))
    if quarters & 1:
        head, rest = divide(cosine, cosine_low, -sine, -sine_low)
    else:
        head, rest = divide(sine, sine_low, cosine, cosine_low)
    return head + rest


def _shifted_sine(x: float, shift: int) -> float:
    """Return the sine of x plus `shift` table steps, which make a whole number of quarter turns."""
    if type(x) is not float:
        x = as_float(x)
    if abs(x) < _EXACT_STEPS_BELOW:
        steps = (x * _STEPS_PER_RADIAN + ROUNDER) - ROUNDER
        sine, sine_low, cosine = _SINES[(floor(steps) + shift) % _TURN_STEPS]
        if abs(sine) > _TABLE_ACCURATE_ABOVE:
            # sin(a + b) = sin(a) * cos(b) + cos(a) * sin(b), with Taylor series for the small b.
            offset = (x - steps * _STEP_HEAD) - steps * _STEP_TAIL
            square = offset * offset
            offset_sine = offset - offset * square * (_SIN3 - square * _SIN5)
            cosine_drop = square * (0.5 - square * (_COS4 - square * _COS6))
            return sine + (cosine * offset_sine + (sine_low - sine * cosine_drop))
    if x == 0.0:
        return x  # a sine, which keeps the sign of its zero
    quarters, high, low = _reduce(x)
    quarters += shift // _QUARTER_STEPS
    head, rest = _cosine(high, low) if quarters & 1 else _sine(high, low)
    return -(head + rest) if quarters & 2 else head + rest


def _reduce(x: float) -> tuple[int, float, float]:
    """Write x as whole quarter turns and a pair that is within about pi/4 of zero."""
    quarters = (x * _QUARTERS_PER_RADIAN + ROUNDER) - ROUNDER
    if not quarters:
        return 0, x, 0.0
    size = abs(x)
    if size < _EXACT_MULTIPLES_BELOW:
        coarse = x - quarters * _HALF_PI_HEAD
        middle = quarters * _HALF_PI_MIDDLE
        fine = coarse - middle
        tail = ((coarse - fine) - middle) - quarters * _HALF_PI_TAIL
        high = fine + tail
        # Any closer to a multiple of pi/2, and three pieces leave too few good bits.
        if abs(high) > size * 1e-17:
            return int(quarters), high, (fine - high) + tail
    return _reduce_with_ints(x)


def _reduce_with_ints(x: float) -> tuple[int, float, float]:
    if isnan(x):
        return 0, x, 0.0
    if isinf(x):
        raise ValueError(DOMAIN_ERROR)
    top, bottom = x.as_integer_ratio()
    eighth_turn = _HALF_PI >> 1
    quarters, left_over = divmod((top << _PI_BITS) // bottom + eighth_turn, _HALF_PI)
    kept_bits = 200
    high, low = fixed_to_pair((left_over - eighth_turn) >> (_PI_BITS - kept_bits), kept_bits)
    return quarters & 3, high, low


def _sine(high: float, low: float) -> Pair:
    square = high * high
    series = _SIN13 - square * (_SIN15 - square * _SIN17)
    series = _SIN9 - square * (_SIN11 - square * series)
    series = _SIN5 - square * (_SIN7 - square * series)
    series = square * (_SIN3 - square * series)
    return high, low * (1.0 - 0.5 * square) - high * series


def _cosine(high: float, low: float) -> Pair:
    square = high * high
    series = _COS12 - square * (_COS14 - square * _COS16)
    series = _COS8 - square * (_COS10 - square * series)
    series = _COS4 - square * (_COS6 - square * series)
    half_square = 0.5 * square
    head = 1.0 - half_square
    rounded_away = (1.0 - head) - half_square
    return head, rounded_away + (square * square * series - high * low)


def _normalize(head: float, rest: float) -> Pair:
    high = head + rest
    return high, (head - high) + rest
