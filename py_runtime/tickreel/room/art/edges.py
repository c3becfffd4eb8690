"""Gives a terrain its rounded corners and its rim.

A junction is the square between the centres of four cells. Drawing junctions instead of cells
lets a shore bend both ways, and takes only 16 pictures.
"""

from functools import cache
from math import hypot
from typing import NamedTuple

from tickreel.room.art.picture import TILE, Picture

# A set of sides and corners is the sum of these bits.
NORTH, SOUTH, WEST, EAST, NORTHWEST, NORTHEAST, SOUTHWEST, SOUTHEAST = (1 << n for n in range(8))
CORNERS = {
    NORTHWEST: (NORTH, WEST),
    NORTHEAST: (NORTH, EAST),
    SOUTHWEST: (SOUTH, WEST),
    SOUTHEAST: (SOUTH, EAST),
}
_HALF = TILE // 2

# How far within the terrain a pixel lies, and the side on which the nearest edge is.
_Depth = tuple[int, int]


class Rim(NamedTuple):
    """A terrain's border: the letters on each side, from the edge inwards."""

    north: str
    south: str
    west: str
    east: str


def junction(fill: str, rim: Rim, inside: tuple[bool, ...]) -> Picture:
    """`inside` says which of the four cells, in reading order, have the terrain."""
    if all(inside):
        return (fill * TILE,) * TILE
    letters = _letters(rim, fill)
    return tuple("".join(map(letters.__getitem__, row)) for row in _junction_depths(inside))


def cut(texture: Picture, rim: Rim, radius: int, ends: int) -> Picture:
    """A cell that keeps within its tile. The terrain stops at the sides and corners `ends`."""
    a, b, c, d = (
        _cut_quarter(texture, rim, radius, corner, ends & (corner + sum(sides)))
        for corner, sides in CORNERS.items()
    )
    return tuple(left + right for left, right in zip(a + c, b + d, strict=True))


@cache
def simplify(ends: int) -> int:
    """Drops each corner beside an ending side, where it changes nothing. 47 cases remain."""
    return ends & ~sum(corner for corner, sides in CORNERS.items() if ends & sum(sides))


@cache
def _letters(rim: Rim, fill: str) -> dict[_Depth, str]:
    return {
        (depth, side): "." if depth < 0 else letters[depth : depth + 1] or fill
        for side, letters in zip((NORTH, SOUTH, WEST, EAST), rim, strict=True)
        for depth in range(-1, _HALF + 1)
    }


@cache
def _junction_depths(inside: tuple[bool, ...]) -> list[list[_Depth]]:
    count = sum(inside)
    if count == 2 and inside[0] != inside[3]:
        side = {(0, 0): NORTH, (1, 1): SOUTH, (0, 1): WEST, (1, 0): EAST}[inside[0], inside[1]]
        line = [(max(-1, n - _HALF), side) for n in range(TILE)][:: -1 if inside[0] else 1]
        return [line] * TILE if side in (WEST, EAST) else [[depth] * TILE for depth in line]
    if count == 2:  # two cells that touch only at a corner stay apart
        first, second = (
            _junction_depths(tuple(n == cell for n in range(4)))
            for cell in range(4)
            if inside[cell]
        )
        return first[:_HALF] + second[_HALF:]
    # The edge is an arc around the centre of the odd cell.
    is_hollow = count == 3
    is_below, is_right = divmod(inside.index(not is_hollow), 2)
    level = NORTH if is_below != is_hollow else SOUTH
    upright = WEST if is_right != is_hollow else EAST
    rows = [
        [(depth, level if is_level else upright) for depth, is_level in row]
        for row in _arc(is_hollow)
    ]
    return [row[:: -1 if is_right else 1] for row in rows][:: -1 if is_below else 1]


@cache
def _arc(is_hollow: bool) -> list[list[tuple[int, bool]]]:
    def depth(x: int, y: int) -> int:
        beyond = hypot(x + 0.5, y + 0.5) - _HALF
        return max(-1, min(_HALF, int((beyond if is_hollow else -beyond) // 1)))

    return [[(depth(x, y), y >= x) for x in range(TILE)] for y in range(TILE)]


@cache
def _cut_quarter(texture: Picture, rim: Rim, radius: int, corner: int, ends: int) -> Picture:
    level, upright = CORNERS[corner]
    top, left = _HALF * (level == SOUTH), _HALF * (upright == EAST)
    plain = tuple(row[left : left + _HALF] for row in texture[top : top + _HALF])
    if not ends:
        return plain
    letters = _letters(rim, "")
    return tuple(
        "".join([letters[depth] or letter for depth, letter in zip(depths, row, strict=True)])
        for depths, row in zip(_quarter_depths(radius, corner, ends), plain, strict=True)
    )


@cache
def _quarter_depths(radius: int, corner: int, ends: int) -> list[list[_Depth]]:
    level, upright = CORNERS[corner]

    def depth(across: int, down: int) -> _Depth:
        if ends == level:
            return down, level
        if ends == upright:
            return across, upright
        if ends == corner:
            return max(across, down), level if down >= across else upright
        side = level if down <= across else upright
        if max(across, down) >= radius:
            return min(across, down), side
        arc = radius - hypot(radius - across - 0.5, radius - down - 0.5)
        return max(-1, int(arc // 1)), side

    columns = range(_HALF)[:: 1 if upright == WEST else -1]
    return [[depth(x, y) for x in columns] for y in range(_HALF)[:: 1 if level == NORTH else -1]]
