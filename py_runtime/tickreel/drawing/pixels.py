"""Reads the pixels of an array or a pygame Surface."""

import sys
from typing import Any

from tickreel.drawing.png import Pixels
from tickreel.errors import UsageError

# Rounding or a blend may overshoot 1 a little, but this much means a scale of 0 to 255.
_TOO_BRIGHT = 2


def pixels_of(image: Any) -> Pixels:
    if hasattr(image, "__array__"):
        return _array_pixels(image)
    if "pygame" in sys.modules and hasattr(image, "get_colorkey"):
        return _surface_pixels(sys.modules["pygame"], image)
    raise UsageError(
        "An image is the bytes of its file, a Sprite, a numpy array or a pygame Surface, "
        f"not a {type(image).__name__}."
    )


def _surface_pixels(pygame: Any, surface: Any) -> Pixels:
    width, height = surface.get_size()
    if not (width and height):
        raise UsageError(f"An image needs at least one pixel, and this is {width} by {height}.")
    # An opaque surface may have anything in the place of its alpha.
    is_opaque = not surface.get_masks()[3] and surface.get_colorkey() is None
    return Pixels(width, height, pygame.image.tobytes(surface, "RGB" if is_opaque else "RGBA"))


def _array_pixels(image: Any) -> Pixels:
    import numpy

    array = numpy.asarray(image)
    has_channels = array.ndim == 3 and array.shape[2] <= 4
    if not (array.size and (array.ndim == 2 or has_channels)):
        raise UsageError(
            "An image's shape is (height, width), or (height, width, channels) with up to four "
            f"channels, not {array.shape}."
        )
    if array.dtype.kind not in "biuf":
        raise UsageError(f"An image holds integers or floats, not {array.dtype}.")
    if array.dtype.kind in "bf":
        if (array >= _TOO_BRIGHT).any():
            raise UsageError(
                "An image's floats are from 0 to 1; divide them by 255, or use scene.heatmap()."
            )
        array = numpy.nan_to_num(array.astype("f4")).clip(0, 1) * 255 + 0.5
    elif array.dtype != "u1" and (array.min() < 0 or array.max() > 255):
        raise UsageError("An image's integers are from 0 to 255; for others, use scene.heatmap().")
    height, width = array.shape[:2]
    return Pixels(width, height, array.astype("u1", copy=False).tobytes())
