"""Recognising PNG, JPEG, GIF, WebP and BMP by content, and reading their size without decoding."""

import re
import struct

from tickreel.tiled.limits import MAX_IMAGE_PIXELS, MAX_IMAGE_SIDE

Size = tuple[int, int]

_JPEG_MARKER = re.compile(rb"\xff+([^\xff])")
_JPEG_FRAMES = frozenset(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_JPEG_SEGMENTS = 10_000
_BMP_HEADER_SIZES = (16, 40, 52, 56, 64, 108, 124)


def raster_size(data: bytes) -> Size | None:
    """Width and height in pixels, or None for anything but a raster image."""
    try:
        size = _stated_size(data)
    except struct.error:  # cut off within its header
        return None
    return size if size is not None and min(size) > 0 else None


def admitted_size(data: bytes) -> Size:
    """Raises a ValueError that continues a sentence, if `data` may not go into a backdrop."""
    if (size := raster_size(data)) is None:
        raise ValueError("is not a PNG, JPEG, GIF, WebP or BMP image; save it as PNG")
    width, height = size
    if max(size) > MAX_IMAGE_SIDE or width * height > MAX_IMAGE_PIXELS:
        raise ValueError(
            f"is {width:,} x {height:,} pixels, past the limit of {MAX_IMAGE_SIDE:,} a side "
            f"and {MAX_IMAGE_PIXELS:,} in all; split it"
        )
    return size


def _stated_size(data: bytes) -> Size | None:
    if data.startswith(b"\x89PNG\r\n\x1a\n") and data[12:16] == b"IHDR":
        return _pair(">II", data, 16)
    if data.startswith((b"GIF87a", b"GIF89a")):
        return _pair("<HH", data, 6)
    if data.startswith(b"\xff\xd8\xff"):
        return _jpeg_size(data)
    if data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        return _webp_size(data)
    if data.startswith(b"BM"):
        return _bmp_size(data)
    return None


def _jpeg_size(data: bytes) -> Size | None:
    position = 2
    for _ in range(_MAX_JPEG_SEGMENTS):
        marker = _JPEG_MARKER.match(data, position)
        if marker is None:
            break
        if ord(marker[1]) in _JPEG_FRAMES:
            height, width = _pair(">HH", data, marker.end() + 3)
            return width, height
        (length,) = struct.unpack_from(">H", data, marker.end())
        position = marker.end() + length
    return None


def _webp_size(data: bytes) -> Size | None:
    form = data[12:16]
    if form == b"VP8 ":
        width, height = _pair("<HH", data, 26)
        return width & 0x3FFF, height & 0x3FFF
    if form == b"VP8L":
        (bits,) = struct.unpack_from("<I", data, 21)
        return (bits & 0x3FFF) + 1, (bits >> 14 & 0x3FFF) + 1
    if form == b"VP8X":
        across, down = struct.unpack_from("3s3s", data, 24)
        return int.from_bytes(across, "little") + 1, int.from_bytes(down, "little") + 1
    return None


def _bmp_size(data: bytes) -> Size | None:
    (header_size,) = struct.unpack_from("<I", data, 14)
    if header_size == 12:
        return _pair("<HH", data, 18)
    if header_size not in _BMP_HEADER_SIZES:
        return None
    width, height = _pair("<ii", data, 18)
    return width, abs(height)  # negative when the rows run from the top


def _pair(layout: str, data: bytes, offset: int) -> Size:
    first, second = struct.unpack_from(layout, data, offset)
    return first, second
