"""The pool of light beneath an active object."""

from functools import cache

from tickreel.drawing.sprites import Sprite
from tickreel.room.art.palette import FINISH_ACCENTS
from tickreel.room.art.picture import png

# Drawn 3.5 tiles wide, its pixels are as large as the ground's.
_RADIUS = 28
_LEVELS = 64
_STRONGEST_ALPHA = 150


@cache
def glow_sprite(finish: str) -> Sprite:
    """A round translucent halo, to be drawn 3.5 tiles wide."""
    _, rim, core, _ = (bytes.fromhex(color[1:]) for color in FINISH_ACCENTS[finish])
    colors = bytearray()
    for level in range(_LEVELS):
        # The deeper shade at the rim keeps faint light from turning grey on the grass.
        colors += bytes(a + (b - a) * level // _LEVELS for a, b in zip(rim, core, strict=True))
        colors.append(_STRONGEST_ALPHA * level // _LEVELS)
    return Sprite(png(_falloff(), bytes(colors)))


@cache
def _falloff() -> list[bytes]:
    squares = [((index + 0.5) / _RADIUS) ** 2 for index in range(_RADIUS)]
    quarter = [bytes(_level(x + y) for x in squares) for y in squares]
    half = [row[::-1] + row for row in quarter]
    return half[::-1] + half


def _level(distance_squared: float) -> int:
    left = max(0.0, 1 - distance_squared)
    return round((_LEVELS - 1) * left * left / (1 + 2 * distance_squared))
