"""Tile layers and image layers as layers of a backdrop."""

import math
from array import array
from dataclasses import dataclass

from msgspec.structs import replace

from tickreel.tiled import limits
from tickreel.tiled.backdrop import Grid, Piece, Pieces, pack_cells
from tickreel.tiled.bounds import MapBounds
from tickreel.tiled.colors import transparent_color
from tickreel.tiled.files import MapError, MapFiles
from tickreel.tiled.layers import PlacedLayer
from tickreel.tiled.tilesets import ID_BITS, PlacedTile, Tilesets

_MAX_REPEATS = 2**20


@dataclass
class LayerPainter:
    """The maker of a backdrop's layers from those of a map."""

    _render_order: str
    _files: MapFiles
    _tilesets: Tilesets
    _frame: MapBounds
    _tiles_seen: int = 0

    def tile_layer(self, layer: PlacedLayer, gids: "array[int]") -> Grid | None:
        """None if it shows nothing. The ids of a hidden layer are checked all the same."""
        used = set(gids)
        tiles = self._find(used, layer)
        if not (tiles and layer.visible):
            return None
        frame = self._frame
        pieces = (tile.piece_in_cell(frame.tile_width, frame.tile_height) for tile in tiles)
        palette = tuple(map(frame.place_in_cell, pieces))
        if self._render_order != "right-down" and any(map(self._overhangs, palette)):
            problem = f"tiles overlap in the order right-down, not {self._render_order}"
            self._files.warn(self._files.map_path, problem)
        numbers = dict.fromkeys(used, 0)
        numbers.update((tile.gid, number) for number, tile in enumerate(tiles, start=1))
        return Grid(
            columns=frame.box.columns,
            rows=frame.box.rows,
            palette=palette,
            cells=pack_cells(array("H", map(numbers.__getitem__, gids))),
            x=layer.x / frame.tile_width,
            y=layer.y / frame.tile_width,
            opacity=layer.opacity,
        )

    def image_layer(self, layer: PlacedLayer, picture: Piece) -> Grid | Pieces:
        """A repeated image becomes a grid that covers the map."""
        data, frame = layer.data, self._frame
        piece = frame.place(picture)
        if not (data.repeatx or data.repeaty):
            return Pieces((piece,))
        left, columns, top, rows = piece.left, 1, piece.top, 1
        if data.repeatx:
            left, columns = _repeats(left, piece.width, frame.box.columns, 1)
        if data.repeaty:
            top, rows = _repeats(top, piece.height, frame.box.rows, frame.aspect)
        if max(columns, rows) > limits.MAX_SIDE or columns * rows > _MAX_REPEATS:
            problem = f"the image of {layer.title} is too small to repeat, and is shown once"
            self._files.warn(self._files.map_path, problem)
            return Pieces((piece,))
        return Grid(
            columns=columns,
            rows=rows,
            palette=(replace(piece, left=0.0, top=0.0, opacity=1.0),),
            cells=pack_cells(array("H", [1]) * (columns * rows)),
            x=left + piece.width / 2,
            y=top + piece.height / 2,
            size=(piece.width, piece.height),
            opacity=layer.opacity,
        )

    def _find(self, gids: set[int], layer: PlacedLayer) -> list[PlacedTile]:
        self._tiles_seen += len(gids)
        if len(gids - {0}) > limits.MAX_PALETTE or self._tiles_seen > limits.MAX_PIECES:
            self._tilesets.find(max(gids), layer.title)  # the likelier cause
            raise MapError(
                self._files.map_path,
                f"{layer.title} is past the limit of {limits.MAX_PALETTE:,} different tiles "
                f"a layer and {limits.MAX_PIECES:,} a map",
            )
        return [self._tilesets.find(gid, layer.title) for gid in sorted(gids) if gid & ID_BITS]

    def _overhangs(self, piece: Piece) -> bool:
        return piece.width > 1 or piece.height > self._frame.aspect


def layer_picture(layer: PlacedLayer, files: MapFiles) -> Piece | None:
    """What an image layer shows, in the map's pixels."""
    data = layer.data
    if not (data.image and layer.visible):
        return None
    # A patch of colour in place of a missing image would hide the layers under it.
    image = files.image(data.image, files.map_path, f"{layer.title} is left out")
    if image is None:
        return None
    return Piece(
        left=layer.x + data.x,  # x and y held the offset before Tiled 0.15
        top=layer.y + data.y,
        width=image.width,
        height=image.height,
        opacity=layer.opacity,
        image=image.name,
        transparent=transparent_color(data.transparentcolor, files.map_path),
    )


def _repeats(start: float, length: float, cells: int, cell_length: float) -> tuple[float, int]:
    """Along one axis, where the first copy starts and how many it takes to cover the map."""
    edge = -cell_length / 2
    overhang = (edge - start) % length
    return edge - overhang, max(1, math.ceil((cells * cell_length + overhang) / length))
