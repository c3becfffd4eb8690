"""The sprites of the ground. `ends` are the sides and corners at which a terrain ends."""

from functools import cache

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
from tickreel.sim.scene import Sprite

_GRAVEL = Rim(".mp", ".o", ".mp", ".o", radius=8, wobble="0001110000011000")
_WATER = Rim("outWW", "oY", "mtW", "oY", radius=8, wobble="0000111000001100")
_PAVING = Rim("D", "bA", "D", "A", radius=2)
_PLANKS = Rim("vt", "stv", "vt", "su", radius=0)
_HEDGE = Rim("gj", "-g", "gj", "-gh", radius=5, wobble="1000000110000001")
_FACE_TOP = 7


@cache
def plain(name: str) -> Sprite:
    return to_sprite(_picture(name))


@cache
def surface(letter: str, ends: int) -> Sprite:
    """What covers the floor in a cell of this letter."""
    if letter == "#":
        return to_sprite(_wall(ends))
    texture, rim = {
        ":": (filled("q"), _GRAVEL),
        "~": (filled("X"), _WATER),
        "_": (filled("."), _PAVING),
        "=": (filled("."), _PLANKS),
        "H": (_picture("hedge/face" if ends & SOUTH else "hedge"), _HEDGE),
    }[letter]
    return to_sprite(cut(texture, rim, ends))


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
    """The square between the centres of four cells, given the tree in each, in reading order.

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
    picture = tuple(row[left : left + TILE] for row in _picture("tree")[top : top + TILE])
    return recolor(picture, "ghijl", "GHIJL") if tree == "blossom" else picture


def _wall(ends: int) -> Picture:
    runs_down = ends & WEST and ends & EAST
    picture = _picture("wall/down" if runs_down else "wall")
    if ends & SOUTH:
        picture = overlay(picture, _picture("wall/face")[_FACE_TOP - 1 :], 0, _FACE_TOP - 1)
    if ends & NORTH:
        picture = overlay(picture, ("a" * TILE, "e" * TILE))
    for side, corner, line, bevel, x in (
        (WEST, SOUTHWEST, "a", "ae", 0),
        (EAST, SOUTHEAST, "a", "ca", TILE - 2),
    ):
        if ends & side:
            top, bottom = bool(ends & NORTH), _FACE_TOP if ends & SOUTH else TILE
            picture = overlay(picture, (bevel,) * (bottom - top), x, top)
            picture = overlay(picture, (line,) * TILE, x + (side == EAST))
        elif ends & corner:  # the neighbour's face runs into this wall's side
            picture = overlay(picture, (bevel,) * (TILE - _FACE_TOP), x, _FACE_TOP)
    return picture


def _picture(name: str) -> Picture:
    return read_sheet(SHEET)[name]
