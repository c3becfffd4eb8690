"""The sprites of platforms, sliding gates and crates, and what they are in the world view."""

from functools import lru_cache

from tickreel.drawing.sprites import Solid, Sprite
from tickreel.room.art.body_sheet import SHEET
from tickreel.room.art.palette import FINISH_ACCENTS
from tickreel.room.art.picture import TILE, Picture, outline, read_sheet, recolor, to_sprite

BODY_LOOKS = ("raft", "lift", "stone", "sliding-gate", "crate")

_EDGE = 4
# A platform's place is its deck, so it reaches down from there.
_HEIGHTS = {"raft": -0.45, "lift": -1.75, "stone": -3.25, "sliding-gate": 1.2, "crate": 0.8}


@lru_cache(maxsize=256)
def body_art(look: str, size: tuple[int, int], finish: str = "plain") -> tuple[Sprite, Solid]:
    """`size` is in tiles."""
    pictures, (width, depth) = read_sheet(SHEET), size
    top = pictures.get(f"{look}/top", pictures[look])
    side = pictures.get(f"{look}/side", pictures[look])
    if shaft := pictures.get(f"{look}/shaft"):
        side += shaft * round((-_HEIGHTS[look] * TILE - len(side)) / len(shaft))

    def sprite(picture: Picture) -> Sprite:
        if finish == "plain" and look == "crate":
            picture = recolor(picture, "1234", "uvww")
        return to_sprite(picture, FINISH_ACCENTS[finish])

    # A block has no rounded corners, and nothing to cast a painted shadow on.
    top = recolor(top, ".", "s" if look == "raft" else "d")
    solid = Solid(
        _HEIGHTS[look],
        top=sprite(_grown(top, width, depth)),
        side=sprite(_widened(side, max(size))),
    )
    return sprite(outline(_grown(pictures[look], width, depth))), solid


def _grown(picture: Picture, width: int, depth: int) -> Picture:
    rows = _widened(picture, width)
    return rows[:_EDGE] + rows[_EDGE:-_EDGE] * (2 * depth - 1) + rows[-_EDGE:]


def _widened(picture: Picture, width: int) -> Picture:
    return tuple(
        row[:_EDGE] + row[_EDGE:-_EDGE] * (2 * width - 1) + row[-_EDGE:] for row in picture
    )
