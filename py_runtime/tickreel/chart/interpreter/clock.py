"""Adds up ticks, so that thirty of 1/30 make one second and not a little less."""

_MICROSECONDS = 1e6
_NOISE = 1e-12  # of the sum, which thousands of additions stay within


def later(seconds: float, dt: float) -> float:
    """The sum, or the whole number of microseconds that it misses only by rounding."""
    total = seconds + dt
    whole = (total * _MICROSECONDS + 0.5) // 1 / _MICROSECONDS
    error = abs(whole - total)
    return whole if error < total * _NOISE and error < dt / 2 else total
