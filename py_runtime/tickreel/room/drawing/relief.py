"""Ground that stands up or goes down: its solids, and ledges and pits on the map."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from tickreel.drawing.sprites import Solid, Sprite
from tickreel.room.art import terrain_sheet
from tickreel.room.art.edges import NORTH, SOUTH, Rim, cut
from tickreel.room.art.picture import TILE, Picture, filled, overlay, read_sheet, recolor, to_sprite
from tickreel.room.art.relief_sheet import SHEET
from tickreel.room.world.format import LEDGE, WATER

# The rules know neither a top of these nor a bottom.
WALL, HEDGE, TREE, PIT = 1.25, 0.75, 1.8, -3.0

# The map shows a height as half that distance upwards, and a cliff must agree with it.
_CLIFF_ROWS = round(LEDGE * TILE / 2)
_LEDGE_RIM = Rim("ml", "", "ml", "mn")
_PIT_RIM = Rim("", "oba", "mba", "oba")
_ROCK = "rqpb"
_SHADES = ("dcba", "cbak", "bakk", "akkk", "kkkk")


@cache
def ledge(ends: int) -> Sprite:
    picture = _painter("ledge")
    if ends & SOUTH:
        picture = overlay(picture, _painter("cliff")[:_CLIFF_ROWS], 0, TILE - _CLIFF_ROWS)
    return to_sprite(cut(picture, _LEDGE_RIM, 2, ends))


@cache
def pit(ends: int) -> Sprite:
    picture = filled("k")
    if ends & NORTH:
        picture = overlay(picture, _shaft(rows_a_shade=3)[:TILE])
    return to_sprite(cut(picture, _PIT_RIM, 3, ends))


@cache
def solid(letter: str, variant: str) -> Solid:
    """`variant` names the detail that the map has on this cell."""
    return _SOLIDS[letter](variant)


@cache
def rampart() -> Solid:
    """A wall beside a ledge, which must still stand above it."""
    return replace(_wall(""), height=LEDGE + 0.75)


def _wall(variant: str) -> Solid:
    bricks = _painter("bricks")
    side = bricks + bricks[8:12]
    if variant == "wall/ivy":
        side = overlay(side, recolor(_painter(variant)[5:], "abcd", "...."))
    return Solid(WALL, top=to_sprite(_painter("wall/top")), side=to_sprite(side))


def _hedge(_: str) -> Solid:
    side = recolor(_painter("hedge/face")[4:], "ghij", "hiij")
    return Solid(HEDGE, top=to_sprite(_painter("hedge")), side=to_sprite(side))


def _tree(variant: str) -> Solid:
    # Its outline would be all that shows from the side.
    picture = recolor(_painter("tree")[:24], "gh", "hi")
    if variant == "blossom":
        picture = recolor(picture, "ghijl", "GHIJL")
    return Solid(TREE, form="round", side=to_sprite(picture))


def _water(variant: str) -> Solid:
    top = overlay(filled("X"), _painter(variant)) if variant else filled("X")
    return Solid(WATER, top=to_sprite(top), side=to_sprite(_painter("bank")))


def _ledge(_: str) -> Solid:
    cliff = _painter("cliff")
    return Solid(LEDGE, top=to_sprite(_painter("ledge")), side=to_sprite(cliff + cliff[4:] * 2))


def _pit(_: str) -> Solid:
    return Solid(PIT, top=to_sprite(filled("k")), side=to_sprite(_shaft(rows_a_shade=10)))


def _planks(_: str) -> Solid:
    return Solid(0, side=to_sprite(_painter("piles") + filled("k", height=2 * TILE)))


def _shaft(rows_a_shade: int) -> Picture:
    """A cliff that fades into the dark."""
    cliff = _painter("cliff")
    rock = cliff[4:] * 5
    rows = list(_painter("bank")[:2])
    for step, shade in enumerate(_SHADES):
        rows += recolor(rock[step * rows_a_shade : (step + 1) * rows_a_shade], _ROCK, shade)
    return tuple(rows)


def _painter(name: str) -> Picture:
    return read_sheet(SHEET).get(name) or read_sheet(terrain_sheet.SHEET)[name]


_SOLIDS: dict[str, Callable[[str], Solid]] = {
    "#": _wall,
    "H": _hedge,
    "T": _tree,
    "~": _water,
    "^": _ledge,
    "O": _pit,
    "=": _planks,
}
RAISED = "".join(_SOLIDS)
