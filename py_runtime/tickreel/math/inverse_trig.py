"""The inverse trigonometric functions, each as the angle of a point."""

from math import copysign, frexp, isinf, isnan, ldexp, pi, sqrt

from tickreel.math.precision import (
    DOMAIN_ERROR,
    TABLE_BITS,
    Pair,
    as_float,
    divide,
    fixed_atan,
    fixed_to_short_pair,
    multiply,
)

_STEPS = 64
_SERIES_ALONE_BELOW = 1 / 16

# Below this, atan(x) and asin(x) round to x.
_TINY = 1e-9


def _fixed_angles() -> list[int]:
    """Return atan(step / _STEPS) for each step, by adding up the angles between neighbours."""
    angles = [0]
    for step in range(1, _STEPS + 1):
        between = fixed_atan(_STEPS, _STEPS * _STEPS + step * (step - 1), TABLE_BITS)
        angles.append(angles[-1] + between)
    return angles


_FIXED_ANGLES = _fixed_angles()
_ANGLES = [fixed_to_short_pair(angle) for angle in _FIXED_ANGLES]
_HALF_PI, _HALF_PI_LOW = fixed_to_short_pair(2 * _FIXED_ANGLES[_STEPS])


def atan(x: float, /) -> float:
    """Return the arc tangent of x, in radians."""
    if type(x) is not float:
        x = as_float(x)
    size = abs(x)
    if size < _TINY or isnan(x):
        return x
    if size > 1e20:
        return copysign(pi / 2, x)
    return copysign(_angle(size, 0.0, 1.0, 0.0, False), x)


def atan2(y: float, x: float, /) -> float:
    """Return the angle of the point (x, y), from -pi to pi."""
    if type(y) is not float:
        y = as_float(y)
    if type(x) is not float:
        x = as_float(x)
    rise = abs(y)
    run = abs(x)
    if 1e-100 < rise < 1e100 and 1e-100 < run < 1e100:
        return copysign(_angle(rise, 0.0, run, 0.0, x < 0.0), y)
    return copysign(_extreme_angle(rise, run, copysign(1.0, x) < 0.0), y)


def asin(x: float, /) -> float:
    """Return the arc sine of x, in radians."""
    if type(x) is not float:
        x = as_float(x)
    size = abs(x)
    if size < _TINY or isnan(x):
        return x
    run, run_low = _other_leg(size)
    return copysign(_angle(size, 0.0, run, run_low, False), x)


def acos(x: float, /) -> float:
    """Return the arc cosine of x, in radians."""
    if type(x) is not float:
        x = as_float(x)
    if isnan(x):
        return x
    size = abs(x)
    rise, rise_low = _other_leg(size)
    return _angle(rise, rise_low, size, 0.0, x < 0.0)


def _other_leg(leg: float) -> Pair:
    """Return sqrt(1 - leg * leg)."""
    if leg > 1.0:
        raise ValueError(DOMAIN_ERROR)
    if leg == 1.0:
        return 0.0, 0.0
    square, square_low = multiply(leg, leg)
    high = 1.0 - square
    low = ((1.0 - high) - square) - square_low
    root = sqrt(high + low)
    # One Newton step recovers what the square root rounded away.
    square, square_low = multiply(root, root)
    return root, ((high - square) - square_low + low) / (2.0 * root)


def _extreme_angle(rise: float, run: float, leftward: bool) -> float:
    """Like `_angle`, for sides that are zero, not finite, or too big or small to multiply."""
    if isnan(rise) or isnan(run):
        return rise + run
    if isinf(rise):
        return _angle(1.0, 0.0, 1.0 if isinf(run) else 0.0, 0.0, leftward)
    if rise == 0.0 or isinf(run):
        return pi if leftward else 0.0
    if rise * 1e20 < run:
        return pi if leftward else rise / run
    if run * 1e20 < rise:
        return pi / 2
    shift = -frexp(rise)[1]
    return _angle(ldexp(rise, shift), 0.0, ldexp(run, shift), 0.0, leftward)


def _angle(rise: float, rise_low: float, run: float, run_low: float, leftward: bool) -> float:
    """Return the angle, from 0 to pi, of a line whose rise and run are non-negative pairs."""
    if rise <= run:
        slope, slope_low = divide(rise, rise_low, run, run_low)
        quarters = 2.0 if leftward else 0.0
        sign = -1.0 if leftward else 1.0
    else:
        slope, slope_low = divide(run, run_low, rise, rise_low)
        quarters = 1.0
        sign = 1.0 if leftward else -1.0

    if slope < _SERIES_ALONE_BELOW:
        known = known_low = 0.0
        offset = slope
    else:
        # atan(a) = atan(b) + atan((a - b) / (1 + a * b)), with b from the table.
        step = int(slope * _STEPS + 0.5)
        known, known_low = _ANGLES[step]
        nearest = step / _STEPS
        offset = (slope - nearest) / (1.0 + slope * nearest)

    # The Taylor series of atan(offset), after its first term.
    square = offset * offset
    series = 1 / 9 - square * (1 / 11 - square * (1 / 13))
    series = 1 / 5 - square * (1 / 7 - square * series)
    series = offset * square * (square * series - 1 / 3)
    rest = offset + (series + known_low + slope_low / (1.0 + slope * slope))

    head = quarters * _HALF_PI + sign * known
    return head + (quarters * _HALF_PI_LOW + sign * rest)
