"""Turns a grid of numbers into a picture with one pixel for each cell."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from tickreel.drawing.png import Pixels
from tickreel.drawing.sprites import Color, as_css
from tickreel.errors import UsageError

# Viridis, whose lightness rises evenly, also for a reader who is colour-blind.
DEFAULT_COLORS = (
    "#440154",
    "#46327e",
    "#365c8d",
    "#277f8e",
    "#1fa187",
    "#4ac16d",
    "#a0da39",
    "#fde725",
)
# A cell is a level from 0 to this, or the next number if it is NaN.
_TOP = 254
_HEX_COLOR = re.compile("#([0-9a-fA-F]{2}){3,4}")
_NOT_A_GRID = "A heatmap is a 2-D array of numbers, or a list of rows of numbers"


class ColorScale(NamedTuple):
    """What a heatmap's colours mean. They are spread evenly from `low` to `high`."""

    name: str | None
    low: float
    high: float
    colors: tuple[str, ...]


def heatmap_of(
    grid: Any,
    name: str | None,
    low: float | None,
    high: float | None,
    colors: Sequence[Color] | None,
) -> tuple[Pixels, ColorScale]:
    ends = [float(end) for end in (low, high) if end is not None]
    if not all(map(math.isfinite, ends)) or ends != sorted(ends):
        raise UsageError(f"low and high are finite and in that order, not {low!r} and {high!r}.")
    stops = DEFAULT_COLORS if colors is None else tuple(str(as_css(color)) for color in colors)
    read = _array_levels if hasattr(grid, "__array__") else _list_levels
    pixels, low, high = read(grid, low, high)
    return pixels._replace(palette=_palette(stops)), ColorScale(name, low, high, stops)


def _array_levels(grid: Any, low: float | None, high: float | None) -> tuple[Pixels, float, float]:
    import numpy

    array = numpy.asarray(grid)
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise UsageError(f"{_NOT_A_GRID}, not {array.dtype} in the shape {array.shape}.")
    cells = array.astype("f8")
    if hasattr(grid, "mask") and hasattr(grid, "filled"):
        cells[grid.mask] = math.nan
    is_finite = numpy.isfinite(cells)
    finite = cells if is_finite.all() else cells[is_finite]
    is_spread = finite.size and array.dtype.kind != "b"
    low, high = _range(low, high, *((finite.min(), finite.max()) if is_spread else (0, 1)))
    with numpy.errstate(all="ignore"):
        cells.clip(low, high, out=cells)
        cells *= 0.5
        cells -= low / 2
        cells /= _half_span(low, high)
        cells *= _TOP
        cells += 0.5
    cells[numpy.isnan(cells)] = _TOP + 1
    height, width = array.shape
    return Pixels(width, height, cells.astype("u1").tobytes()), low, high


def _list_levels(grid: Any, low: float | None, high: float | None) -> tuple[Pixels, float, float]:
    try:
        rows = [[math.nan if cell is None else cell * 1.0 for cell in row] for row in grid]
        finite = [cell for row in rows for cell in row if math.isfinite(cell)]
    except (TypeError, OverflowError):
        raise UsageError(f"{_NOT_A_GRID}.") from None
    if not (width := max(map(len, rows), default=0)):
        raise UsageError(f"{_NOT_A_GRID}, and this one has no cells.")
    is_spread = finite and not all(type(cell) is bool for row in grid for cell in row)
    least, most = _range(low, high, *((min(finite), max(finite)) if is_spread else (0, 1)))
    span = _half_span(least, most)

    def level(cell: float) -> int:
        if cell != cell:
            return _TOP + 1
        return int((min(max(cell, least), most) / 2 - least / 2) / span * _TOP + 0.5)

    data = b"".join(bytes(map(level, row)).ljust(width, bytes([_TOP + 1])) for row in rows)
    return Pixels(width, len(rows), data), least, most


def _range(low: float | None, high: float | None, least: float, most: float) -> tuple[float, float]:
    """The ends that were given, and otherwise those of the cells."""
    if low is None:
        low = least if high is None else min(least, high)
    return float(low), float(max(low, most) if high is None else high)


def _half_span(low: float, high: float) -> float:
    """Half, because the distance between two floats may be no float."""
    return high / 2 - low / 2 or math.inf


@lru_cache(maxsize=32)
def _palette(colors: tuple[str, ...]) -> bytes:
    if len(colors) < 2 or not all(map(_HEX_COLOR.fullmatch, colors)):
        raise UsageError('A heatmap takes two or more colours, like "#ff8800" or (255, 136, 0).')
    stops = [bytes.fromhex(color[1:]).ljust(4, b"\xff") for color in colors]
    palette = bytearray()
    for level in range(_TOP + 1):
        along = level / _TOP * (len(stops) - 1)
        index = min(int(along), len(stops) - 2)
        channels = zip(stops[index], stops[index + 1], strict=True)
        palette.extend(round(start + (end - start) * (along - index)) for start, end in channels)
    return bytes(palette) + bytes(4)
