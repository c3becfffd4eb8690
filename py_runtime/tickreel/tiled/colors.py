"""Tiled's colours as CSS, and the plain colours that stand in for missing images."""

import colorsys
import re
import zlib
from pathlib import Path

from tickreel.tiled.files import MapError

_COLOR = re.compile("#?([0-9a-f]{2})?([0-9a-f]{6})")
_GOLDEN_RATIO = 0.618034  # as a step round the hues, it keeps neighbouring tiles far apart


def css_color(text: str, path: Path) -> str | None:
    """Tiled writes alpha first, and CSS last."""
    if not text:
        return None
    match = _COLOR.fullmatch(text.strip().lower())
    if match is None:
        raise MapError(path, f"{text!r:.60} is not a colour; write #rrggbb or #aarrggbb")
    alpha, rgb = match.groups("ff")
    return f"#{rgb}" if alpha == "ff" else f"#{rgb}{alpha}"


def transparent_color(text: str, path: Path) -> str | None:
    color = css_color(text, path)
    return color and color[:7]


def plain_color(tileset_name: str, tile_id: int) -> str:
    start = zlib.crc32(tileset_name.encode(errors="replace")) / 2**32
    channels = colorsys.hls_to_rgb((start + tile_id * _GOLDEN_RATIO) % 1, 0.6, 0.3)
    return "#" + bytes(round(channel * 255) for channel in channels).hex()
