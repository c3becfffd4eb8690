"""The digest of a surface's colours, whatever its depth, pitch and unused bytes."""

import functools
import sys
from typing import Any

import pygame
from xxhash import xxh3_64

_BGRX = (0xFF0000, 0xFF00, 0xFF) if sys.byteorder == "little" else None
_STRIP_BYTES = 65_536  # so that the copy stays in the processor's cache


def digest(surface: Any) -> bytes:
    width, height = surface.get_size()
    hasher = xxh3_64(b"%d %d" % (width, height))
    if width and height:
        is_ready = surface.get_pitch() == width * 4 and surface.get_bytesize() == 4
        is_ready = is_ready and surface.get_masks()[:3] == _BGRX
        with memoryview(surface.get_buffer() if is_ready else _as_bgrx(surface)) as pixels:
            copy, strip, opaque = _strip(width)
            for start in range(0, len(pixels), len(copy)):
                part = pixels[start : start + len(copy)]
                filled = copy if len(part) == len(copy) else copy[: len(part)]
                filled[:] = part
                part.release()
                strip.blit(opaque, (0, 0), None, pygame.BLEND_RGBA_MAX)
                hasher.update(filled)
    found = hasher.digest()[:4]
    return found if any(found) else b"\0\0\0\1"  # zeros stand for no screen


def _as_bgrx(surface: Any) -> bytearray:
    colours = pygame.image.tobytes(surface, "RGB")
    pixels = bytearray(len(colours) // 3 * 4)
    for channel in range(3):
        pixels[2 - channel :: 4] = colours[channel::3]
    return pixels


@functools.lru_cache(4)
def _strip(width: int) -> tuple[memoryview, Any, Any]:
    """A buffer, the surface over it, and a surface that sets every fourth byte of that."""
    rows = max(_STRIP_BYTES // (width * 4), 1)
    copy, fourth = bytearray(width * rows * 4), bytearray(b"\0\0\0\xff" * width * rows)
    surfaces = (pygame.image.frombuffer(each, (width, rows), "RGBA") for each in (copy, fourth))
    return memoryview(copy), next(surfaces), next(surfaces)
