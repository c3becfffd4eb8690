"""The room's pixel art: a garden at dusk, lit from the upper left, 16 pixels to a tile.

Pictures are rows of palette letters. Each becomes a PNG when it is first asked for.
"""

from tickreel.room.art.bodies import BODY_LOOKS, body_art
from tickreel.room.art.figures import (
    CHARACTER_LOOKS,
    guardian_sprite,
    traveler_color,
    traveler_sprite,
    wanderer_sprite,
)
from tickreel.room.art.objects import LOOKS, glow_sprite, object_solid, object_sprite
from tickreel.room.art.palette import BACKGROUND, FINISHES

__all__ = [
    "BACKGROUND",
    "BODY_LOOKS",
    "CHARACTER_LOOKS",
    "FINISHES",
    "LOOKS",
    "body_art",
    "glow_sprite",
    "guardian_sprite",
    "object_solid",
    "object_sprite",
    "traveler_color",
    "traveler_sprite",
    "wanderer_sprite",
]
