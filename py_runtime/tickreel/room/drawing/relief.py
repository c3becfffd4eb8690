"""Ground that stands up or goes down: its solids, and ledges and pits on the map."""

from dataclasses import replace
from functools import cache

from tickreel.drawing.sprites import Solid, Sprite
from tickreel.room.art.edges import NORTH, SOUTH, Rim, cut
from tickreel.room.art.picture import TILE, Picture, filled, overlay, recolor, to_sprite
from tickreel.room.art.terrain import ground_picture
from tickreel.room.world.format import LEDGE, WATER

RAISED = "#HT~^O="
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
    picture = ground_picture("ledge")
    if ends & SOUTH:
        picture = overlay(picture, ground_picture("cliff")[:_CLIFF_ROWS], 0, TILE - _CLIFF_ROWS)
    return to_sprite(cut(picture, _LEDGE_RIM, 2, ends))


@cache
def pit(ends: int) -> Sprite:
    picture = filled("k")
    if ends & NORTH:
        picture = overlay(picture, _shaft(rows_a_shade=3)[:TILE])
    return to_sprite(cut(picture, _PIT_RIM, 3, ends))


@cache
def solid(letter: str, variant: str) -> Solid:
    """For a letter of `RAISED`. `variant` names the detail that the map has on this cell."""
    match letter:
        case "#":
            bricks = ground_picture("bricks")
            side = bricks + bricks[8:12]
            if variant == "wall/ivy":
                side = overlay(side, recolor(ground_picture(variant)[5:], "abcd", "...."))
            return _block(WALL, ground_picture("wall/top"), side)
        case "H":
            side = recolor(ground_picture("hedge/face")[4:], "ghij", "hiij")
            return _block(HEDGE, ground_picture("hedge"), side)
        case "T":
            # Its outline would be all that shows from the side.
            side = recolor(ground_picture("tree")[:24], "gh", "hi")
            if variant == "blossom":
                side = recolor(side, "ghijl", "GHIJL")
            return Solid(TREE, form="round", side=to_sprite(side))
        case "~":
            top = overlay(filled("X"), ground_picture(variant)) if variant else filled("X")
            return _block(WATER, top, ground_picture("bank"))
        case "^":
            cliff = ground_picture("cliff")
            return _block(LEDGE, ground_picture("ledge"), cliff + cliff[4:] * 2)
        case "O":
            return _block(PIT, filled("k"), _shaft(rows_a_shade=10))
        case _:  # planks
            return Solid(0, side=to_sprite(ground_picture("piles") + filled("k", height=2 * TILE)))


@cache
def rampart() -> Solid:
    """A wall beside a ledge, which must still stand above it."""
    return replace(solid("#", ""), height=LEDGE + 0.75)


def _block(height: float, top: Picture, side: Picture) -> Solid:
    return Solid(height, top=to_sprite(top), side=to_sprite(side))


def _shaft(rows_a_shade: int) -> Picture:
    """A cliff that fades into the dark."""
    rock = ground_picture("cliff")[4:] * 5
    rows = list(ground_picture("bank")[:2])
    for step, shade in enumerate(_SHADES):
        rows += recolor(rock[step * rows_a_shade : (step + 1) * rows_a_shade], _ROCK, shade)
    return tuple(rows)
