"""The cloaked wanderers."""

from functools import cache

from tickreel.room.art.palette import CLOAKS, Accent
from tickreel.room.art.picture import Picture, outline, read_sheet, to_sprite
from tickreel.room.art.traveler_sheet import SHEET
from tickreel.sim.sprites import Sprite


def traveler_sprite(number: int, direction: str, step: int) -> Sprite:
    """One tile, facing "down", "up", "left" or "right". Step 0 stands; 1 and 2 walk."""
    return cloaked(CLOAKS[number % len(CLOAKS)], direction, step)


def traveler_color(number: int) -> str:
    """The CSS colour of the cloak."""
    return CLOAKS[number % len(CLOAKS)][2]


@cache
def cloaked(cloak: Accent, direction: str, step: int) -> Sprite:
    return to_sprite(_pose(direction, step), cloak)


@cache
def _pose(direction: str, step: int) -> Picture:
    return outline(read_sheet(SHEET)[f"{direction}/{step}"])
