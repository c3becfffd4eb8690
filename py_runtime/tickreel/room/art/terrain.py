"""The sprites of the ground. `ends` are the sides and corners at which a terrain ends."""

from functools import cache

from tickreel.drawing.sprites import Sprite
from tickreel.room.art.edges import (
    EAST,
    NORTH,
    NORTHWEST,
    SOUTH,
    SOUTHEAST,
    SOUTHWEST,
    WEST,
    Rim,
    cut,
    junction,
)
from tickreel.room.art.picture import (
    TILE,
    Picture,
    filled,
    overlay,
    read_sheet,
    recolor,
    to_sprite,
)
from tickreel.room.art.terrain_sheet import SHEET

_GRAVEL = Rim("mp", "o", "mp", "o")
_WATER = Rim("optWW", "opY", "optW", "opY")
# Grass creeps over a path's straight edges.
_VERGES: dict[tuple[bool, ...], str] = {
    (False, False, True, True): "verge/north",
    (True, True, False, False): "verge/south",
    (False, True, False, True): "verge/west",
    (True, False, True, False): "verge/east",
}
# The rim and the radius of the corners.
_BUILT = {
    "_": (Rim("bd", "abd", "bd", "bd"), 0),
    "=": (Rim("sv", "stv", "sv", "su"), 0),
    "H": (Rim("gi", "", "gi", "ghi"), 5),
}
_FACE_TOP = 7


@cache
def plain(name: str) -> Sprite:
    return to_sprite(ground_picture(name))


@cache
def gravel(inside: tuple[bool, ...]) -> Sprite:
    """A junction, given which of its cells have gravel."""
    picture = junction("q", _GRAVEL, inside)
    if inside in _VERGES:
        picture = overlay(picture, ground_picture(_VERGES[inside]))
    return to_sprite(picture)


@cache
def water(inside: tuple[bool, ...]) -> Sprite:
    return to_sprite(junction("X", _WATER, inside))


@cache
def built(letter: str, texture: str, ends: int) -> Sprite:
    """A cell of paving, planks, hedge or wall."""
    if letter == "#":
        return to_sprite(_wall(texture, ends))
    picture = ground_picture("hedge/face" if letter == "H" and ends & SOUTH else texture)
    picture = cut(picture, *_BUILT[letter], ends)
    # A hedge's own shadow fills what its rounded feet leave clear.
    return to_sprite(picture[:_FACE_TOP] + recolor(picture[_FACE_TOP:], ".", "-"))


@cache
def shadow(casters: int) -> Sprite:
    """What falls on a cell from the north, the west and between them."""
    picture = filled(".")
    if casters & NORTHWEST:
        picture = overlay(picture, ("--'", "--'", "--'", "'''"))
    if casters & WEST:
        start = () if casters & (NORTHWEST | NORTH) else (".", "'", "-'")
        picture = overlay(picture, start + ("--'",) * (TILE - len(start)))
    if casters & NORTH:
        slant = 0 if casters & (NORTHWEST | WEST) else 1
        rows = tuple(("." * y * slant).ljust(TILE, tone) for y, tone in enumerate("---'"))
        picture = overlay(picture, rows)
        if casters & WEST:
            picture = overlay(picture, ("--",), 0, 3)
    return to_sprite(picture)


@cache
def grove(trees: tuple[str, str, str, str]) -> Sprite:
    """A junction, given the tree in each of its cells.

    A tree is two tiles wide with its margins, so a quarter of each shows here.
    """
    picture = filled(".")
    quarters = [
        _tree_quarter(tree, left, top)
        for tree, (left, top) in zip(
            trees, ((TILE, TILE), (0, TILE), (TILE, 0), (0, 0)), strict=True
        )
        if tree
    ]
    # Shadows go first, or one tree's would cut a hole in its neighbour.
    for quarter in quarters + [recolor(quarter, "-'", "..") for quarter in quarters]:
        picture = overlay(picture, quarter)
    return to_sprite(picture)


@cache
def _tree_quarter(tree: str, left: int, top: int) -> Picture:
    picture = tuple(row[left : left + TILE] for row in ground_picture("tree")[top : top + TILE])
    return recolor(picture, "ghijl", "GHIJL") if tree == "blossom" else picture


def _wall(face: str, ends: int) -> Picture:
    picture = ground_picture("wall/down" if ends & WEST and ends & EAST else "wall/top")
    if ends & SOUTH:
        picture = overlay(picture, ground_picture(face))
    if ends & NORTH:
        picture = overlay(picture, ("a" * TILE, "d" * TILE))
    for side, corner, bevel, x in ((WEST, SOUTHWEST, "ad", 0), (EAST, SOUTHEAST, "ba", TILE - 2)):
        if ends & side:
            top, bottom = bool(ends & NORTH), _FACE_TOP if ends & SOUTH else TILE
            picture = overlay(picture, (bevel,) * (bottom - top), x, top)
            picture = overlay(picture, ("a",) * TILE, x + (side == EAST))
        elif ends & corner:  # the neighbour's face runs into this wall's side
            picture = overlay(picture, (bevel,) * (TILE - _FACE_TOP), x, _FACE_TOP)
    return picture


def ground_picture(name: str) -> Picture:
    return read_sheet(SHEET)[name]
