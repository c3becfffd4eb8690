"""The sprites of a room's objects."""

from functools import cache

from tickreel.drawing.sprites import Solid, Sprite
from tickreel.room.art import body_sheet
from tickreel.room.art.bodies import body_art
from tickreel.room.art.object_sheet import SHEET
from tickreel.room.art.palette import FINISH_ACCENTS
from tickreel.room.art.picture import outline, png, read_sheet, recolor, to_sprite

LOOKS = (
    *("lantern", "lamp", "brazier", "crystal", "well", "statue", "telescope"),
    *("bench", "pot", "barrel", "crate", "sign", "keeper"),
    *("door", "gate", "chest", "plate", "portal"),
    *("raft", "lift", "stone"),
    *("key", "coin", "flower", "book", "torch", "gem"),
)

# With the plain finish, these take a quiet colour of their own. Grey would look like stone.
_UNLIT = {
    "lantern": "abbc",
    "lamp": "abbc",
    "crystal": "WXYZ",
    "gem": "WXYZ",
    "well": "GHIJ",
    "statue": "abaa",
    "bench": "GHIJ",
    "pot": "HIJL",
    "flower": "HIJL",
    "book": "GHIJ",
    "sign": "vwww",
    "portal": "WXYZ",
}

# In the world view, the others are round and as high as on the map.
_FLAT = {"door": 1.25, "gate": 1.25, "portal": 1.5, "sign": 1, "bench": 0.8, "telescope": 1.1}
_FLAT |= dict.fromkeys(("key", "coin", "book"), 0.8)
_TALL = {"lamp": 1.6, "well": 1.35, "statue": 1.25, "keeper": 1.15, "lantern": 1.15}
# Drawn 3.5 tiles wide, a glow's pixels are as large as the ground's.
_GLOW_RADIUS = 28
_GLOW_LEVELS = 64
_STRONGEST_ALPHA = 150


@cache
def object_solid(look: str, finish: str = "plain") -> Solid | None:
    if look == "crate":
        _, solid = body_art(look, (1, 1), finish)
        return solid
    if look in ("plate", "raft", "lift", "stone"):
        return Solid(0.02, side="transparent")
    if look in _FLAT:
        return Solid(_FLAT[look], form="flat")
    return Solid(_TALL[look], form="round") if look in _TALL else None


@cache
def object_sprite(look: str, *, is_open: bool = False, finish: str = "plain") -> Sprite:
    """One tile. An open plate is pressed and an open portal usable; most looks do not open."""
    pictures = read_sheet(SHEET)
    picture = pictures.get(look) or read_sheet(body_sheet.SHEET)[look]
    if is_open:
        picture = pictures.get(f"{look}/open", picture)
    if finish == "plain":
        picture = recolor(picture, "1234567", _UNLIT.get(look, "1234") + "...")  # and no flame
    return to_sprite(outline(picture), FINISH_ACCENTS[finish])


@cache
def glow_sprite(finish: str) -> Sprite:
    """The pool of light beneath an active object, to be drawn 3.5 tiles wide."""
    _, rim, core, _ = (bytes.fromhex(color[1:]) for color in FINISH_ACCENTS[finish])
    colors = bytearray()
    for level in range(_GLOW_LEVELS):
        # The deeper shade at the rim keeps faint light from turning grey on the grass.
        colors += bytes(a + (b - a) * level // _GLOW_LEVELS for a, b in zip(rim, core, strict=True))
        colors.append(_STRONGEST_ALPHA * level // _GLOW_LEVELS)
    return Sprite(png(_falloff(), bytes(colors)))


@cache
def _falloff() -> list[bytes]:
    squares = [((index + 0.5) / _GLOW_RADIUS) ** 2 for index in range(_GLOW_RADIUS)]
    quarter = [bytes(_level(x + y) for x in squares) for y in squares]
    half = [row[::-1] + row for row in quarter]
    return half[::-1] + half


def _level(distance_squared: float) -> int:
    left = max(0.0, 1 - distance_squared)
    return round((_GLOW_LEVELS - 1) * left * left / (1 + 2 * distance_squared))
