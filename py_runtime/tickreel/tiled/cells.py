"""The cells of tile layers: decoding them, and laying chunks out as one array."""

import base64
import sys
import zlib
from array import array
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from tickreel.tiled import schema
from tickreel.tiled.backdrop import little_endian
from tickreel.tiled.files import MapError
from tickreel.tiled.layers import PlacedLayer

_GID_BYTES = 4
_WITHOUT_FLIPS = bytes(byte & 0x0F for byte in range(256))  # for the highest byte of a gid
_ZLIB_OR_GZIP = 32 + zlib.MAX_WBITS


class CellBounds(NamedTuple):
    """A box of cells, in Tiled's coordinates. `right` and `bottom` are just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def columns(self) -> int:
        return self.right - self.left

    @property
    def rows(self) -> int:
        return self.bottom - self.top


class Block(NamedTuple):
    """A decoded chunk. Its gids have their flips."""

    box: CellBounds
    gids: "array[int]"


def chunks_of(layer: schema.RawLayer, document: schema.RawMap) -> list[schema.RawChunk]:
    """The layer of a finite map counts as one chunk."""
    if layer.chunks is not None:
        return layer.chunks
    is_blank = isinstance(layer.data, str) and not layer.data.strip()
    if document.infinite and (is_blank or not layer.data):
        return []
    width = document.width if layer.width is None else layer.width
    height = document.height if layer.height is None else layer.height
    return [schema.RawChunk(int(layer.x), int(layer.y), width, height, layer.data or [])]


def decode(chunk: schema.RawChunk, layer: PlacedLayer, path: Path) -> Block:
    try:
        gids = _gids(chunk.data, chunk.width * chunk.height, layer.data)
    except ValueError as error:
        raise MapError(path, f"the tile data of {layer.title} {error}") from None
    return Block(CellBounds(chunk.x, chunk.y, chunk.x + chunk.width, chunk.y + chunk.height), gids)


def occupied(block: Block) -> CellBounds | None:
    """The least box around its tiles, if it has any."""
    data = block.gids.tobytes()
    if not data.strip(b"\0"):
        return None
    box = block.box
    stride = box.columns * _GID_BYTES
    rows = [data[start : start + stride] for start in range(0, len(data), stride)]
    from_first_tile = max(len(row.lstrip(b"\0")) for row in rows)
    to_last_tile = max(len(row.rstrip(b"\0")) for row in rows)
    return CellBounds(
        box.left + (stride - from_first_tile) // _GID_BYTES,
        box.top + (len(data) - len(data.lstrip(b"\0"))) // stride,
        box.right - (stride - to_last_tile) // _GID_BYTES,
        box.bottom - (len(data) - len(data.rstrip(b"\0"))) // stride,
    )


def around(boxes: Iterable[CellBounds]) -> CellBounds:
    """The least box around these, or the first cell if there are none."""
    lefts, tops, rights, bottoms = zip(*(list(boxes) or [CellBounds(0, 0, 1, 1)]), strict=True)
    return CellBounds(min(lefts), min(tops), max(rights), max(bottoms))


def lay_out(blocks: list[Block], box: CellBounds) -> "array[int]":
    """The gids within `box`, row by row."""
    if len(blocks) == 1 and blocks[0].box == box:
        return blocks[0].gids
    columns = box.columns
    gids = array("I", [0]) * (columns * box.rows)
    for part, source in blocks:
        left = max(part.left, box.left)
        width = min(part.right, box.right) - left
        if width <= 0:
            continue
        stride = part.columns
        for y in range(max(part.top, box.top), min(part.bottom, box.bottom)):
            start = (y - part.top) * stride + left - part.left
            target = (y - box.top) * columns + left - box.left
            gids[target : target + width] = source[start : start + width]
    return gids


def without_flips(gids: "array[int]") -> "array[int]":
    data = bytearray(little_endian(gids))
    data[3::_GID_BYTES] = data[3::_GID_BYTES].translate(_WITHOUT_FLIPS)
    return little_endian(array("I", data))


def _gids(data: list[int] | str, count: int, layer: schema.RawLayer) -> "array[int]":
    """Raises a ValueError that continues a sentence about the data."""
    if isinstance(data, list):
        _require_count(len(data), count)
        return _numbers(data)
    if layer.encoding == "base64":
        return _from_base64(data, count, layer.compression)
    if layer.encoding != "csv":
        raise ValueError(f"has the unknown encoding {layer.encoding!r}")
    text = data.strip().removesuffix(",")
    _require_count(text.count(",") + 1 if text else 0, count)
    return _numbers(map(int, text.split(",")) if text else ())


def _numbers(numbers: Iterable[int]) -> "array[int]":
    try:
        return array("I", numbers)
    except OverflowError:
        raise ValueError("has a tile id out of range: it is negative or past 32 bits") from None
    except ValueError:
        raise ValueError("is broken: it has something other than whole numbers") from None


def _from_base64(text: str, count: int, compression: str) -> "array[int]":
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
    except ValueError:
        raise ValueError("is broken: it is not base64") from None
    size = count * _GID_BYTES
    if compression:
        data = _decompress(data, size, compression)
    if len(data) % _GID_BYTES:
        raise ValueError("is broken: it ends in the middle of a cell")
    _require_count(len(data) // _GID_BYTES, count)
    return little_endian(array("I", data))


def _decompress(data: bytes, size: int, compression: str) -> bytes:
    """Stops just past `size` bytes, however much there is."""
    decompressor, failure = _decompressor_for(compression)
    try:
        unpacked: bytes = decompressor.decompress(data, size + 1)
    except failure:
        unpacked = b""
    if len(unpacked) > size:
        raise ValueError(f"is broken: it has more than the {size // _GID_BYTES:,} cells expected")
    if not decompressor.eof:
        raise ValueError(f"is broken: it is not whole {compression} data")
    return unpacked


def _decompressor_for(compression: str) -> tuple[Any, type[Exception]]:
    """Also gives what it raises for broken data."""
    if compression in ("zlib", "gzip"):
        return zlib.decompressobj(_ZLIB_OR_GZIP), zlib.error
    if compression != "zstd":
        raise ValueError(f"has the unknown compression {compression!r}")
    try:
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
    except ImportError:
        raise ValueError("needs zstd, which this Python lacks; save the map with zlib") from None
    return zstd.ZstdDecompressor(), zstd.ZstdError


def _require_count(found: int, expected: int) -> None:
    if found != expected:
        raise ValueError(f"is broken: it has {found:,} cells where {expected:,} are expected")
