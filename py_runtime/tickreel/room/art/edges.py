"""Cuts a tile to the shape that its neighbours give it, with rounded corners and a rim."""

from functools import cache
from math import hypot
from typing import NamedTuple

from tickreel.room.art.picture import TILE, Picture

# A set of sides is the sum of these bits.
NORTH, SOUTH, WEST, EAST, NORTHWEST, NORTHEAST, SOUTHWEST, SOUTHEAST = (1 << n for n in range(8))
CORNERS = {
    NORTHWEST: (NORTH, WEST),
    NORTHEAST: (NORTH, EAST),
    SOUTHWEST: (SOUTH, WEST),
    SOUTHEAST: (SOUTH, EAST),
}
_HALF = TILE // 2


class Rim(NamedTuple):
    """The letters on each side, from the tile's edge inwards."""

    north: str
    south: str
    west: str
    east: str
    radius: int
    # How far the rim is pushed inwards at each pixel along a side.
    wobble: str = "0" * TILE


def cut(texture: Picture, rim: Rim, ends: int) -> Picture:
    """`ends` are the sides and corners at which the terrain ends."""
    a, b, c, d = (
        _quarter(texture, rim, corner, ends & (corner + sum(sides)))
        for corner, sides in CORNERS.items()
    )
    return tuple(left + right for left, right in zip(a + c, b + d, strict=True))


@cache
def simplify(ends: int) -> int:
    """Drops each corner beside an ending side, where it changes nothing. 47 cases remain."""
    return ends & ~sum(corner for corner, sides in CORNERS.items() if ends & sum(sides))


@cache
def _quarter(texture: Picture, rim: Rim, corner: int, ends: int) -> Picture:
    level, upright = CORNERS[corner]
    top, left = _HALF * (level == SOUTH), _HALF * (upright == EAST)
    if not ends:
        return tuple(row[left : left + _HALF] for row in texture[top : top + _HALF])
    level_letters = rim.south if top else rim.north
    upright_letters = rim.east if left else rim.west

    def letter(x: int, y: int) -> str:
        across, down = min(x, TILE - 1 - x) + 0.5, min(y, TILE - 1 - y) + 0.5
        if ends == corner:
            depth, is_level = hypot(across, down), down >= across
        elif ends == level:
            depth, is_level = down, True
        elif ends == upright:
            depth, is_level = across, False
        else:
            arc = rim.radius - hypot(max(rim.radius - across, 0), max(rim.radius - down, 0))
            depth = arc if max(across, down) < rim.radius else min(across, down)
            is_level = down <= across
        depth -= int(rim.wobble[x if is_level else y])
        letters = level_letters if is_level else upright_letters
        if depth < 0:
            return "."
        return letters[int(depth)] if depth < len(letters) else texture[y][x]

    return tuple(
        "".join([letter(x, y) for x in range(left, left + _HALF)]) for y in range(top, top + _HALF)
    )
