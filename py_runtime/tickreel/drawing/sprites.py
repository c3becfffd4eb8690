"""What a scene is painted with: colours, sprites, tiles and solids."""

import math
import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from tickreel.errors import UsageError

Color = str | Sequence[int]
Form = Literal["block", "flat", "round"]
_FORMS = get_args(Form)
_HEX_COLOR = re.compile("#[0-9a-fA-F]{6}")


@dataclass(frozen=True)
class Sprite:
    """A PNG, JPEG, GIF, WebP or BMP image, or its `area`: left, top, width, height in pixels.

    `transpose` swaps x and y, and comes before the flips. Pixels of the colour `transparent`,
    given as "#rrggbb", are left out.
    """

    image: bytes
    area: tuple[int, int, int, int] | None = None
    flip_x: bool = False
    flip_y: bool = False
    transpose: bool = False
    transparent: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.image, bytes):
            raise UsageError("An image is the bytes of its file, as Path.read_bytes() gives them.")
        if self.area is not None:
            left, top, width, height = map(int, self.area)
            object.__setattr__(self, "area", (left, top, width, height))
        for flag in ("flip_x", "flip_y", "transpose"):
            object.__setattr__(self, flag, bool(getattr(self, flag)))
        key = self.transparent
        if key is not None and not (isinstance(key, str) and _HEX_COLOR.fullmatch(key)):
            raise UsageError(f'The transparent colour is written like "#ff00ff", not {key!r}.')


@dataclass(frozen=True)
class Tile:
    """A legend's sprite that does not fill its cell exactly, and may overlap other cells.

    The box is in scene units, from the cell's top left corner.
    """

    sprite: Sprite
    left: float
    top: float
    width: float
    height: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "sprite", as_sprite(self.sprite))
        for side in ("left", "top", "width", "height"):
            object.__setattr__(self, side, float(getattr(self, side)))


@dataclass(frozen=True)
class Solid:
    """What a cell or a figure is in the world view. A negative `height` goes down.

    A block shows `top` and `side`. The other forms are cut out of `side` and stand upright, flat
    like a door or round like a tree. What is left out is taken from the map.
    """

    height: float
    _: KW_ONLY
    form: Form = "block"
    top: Color | Sprite | None = None
    side: Color | Sprite | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "height", float(self.height))
        if not math.isfinite(self.height):
            raise UsageError(f"A height is a finite number, not {self.height!r}.")
        if self.form not in _FORMS:
            raise UsageError(f"{self.form!r} is not a form; use one of {', '.join(_FORMS)}.")
        for name in ("top", "side"):
            face = getattr(self, name)
            is_image = isinstance(face, bytes | Sprite)
            object.__setattr__(self, name, as_sprite(face) if is_image else as_css(face))


def as_css(color: Color | None) -> str | None:
    if color is None or isinstance(color, str):
        return color
    red, green, blue, *alpha = color
    return "#" + bytes(int(channel) for channel in (red, green, blue, *alpha)).hex()


def as_sprite(image: bytes | Sprite) -> Sprite:
    return image if isinstance(image, Sprite) else Sprite(image)


def as_solid(solid: float | Solid) -> Solid:
    return solid if isinstance(solid, Solid) else Solid(solid)
