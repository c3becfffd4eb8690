"""The sprites of a room's characters."""

from functools import cache

from tickreel.drawing.sprites import Sprite
from tickreel.room.art.guardian_sheet import SHEET
from tickreel.room.art.palette import FINISH_ACCENTS
from tickreel.room.art.picture import outline, read_sheet, to_sprite
from tickreel.room.art.travelers import cloaked

CHARACTER_LOOKS = ("guardian", "wanderer")


@cache
def guardian_sprite(pose: int | str, finish: str) -> Sprite:
    """22 pixels a side. A pose is a step, or "raised", "striking" or "rubble"."""
    return to_sprite(outline(read_sheet(SHEET)[str(pose)]), FINISH_ACCENTS[finish])


def wanderer_sprite(finish: str, direction: str, step: int | str) -> Sprite:
    return cloaked(FINISH_ACCENTS[finish], direction, step)
