"""From Tiled's pixels to cells and scene units."""

from typing import NamedTuple

from msgspec.structs import replace

from tickreel.tiled.backdrop import Piece
from tickreel.tiled.cells import CellBounds

Point = tuple[float, float]


class MapBounds(NamedTuple):
    """The size of a cell in pixels, and the cells that the map is cropped to."""

    tile_width: int
    tile_height: int
    box: CellBounds

    @property
    def aspect(self) -> float:
        return self.tile_height / self.tile_width

    def in_cells(self, x: float, y: float) -> Point:
        return x / self.tile_width - self.box.left - 0.5, y / self.tile_height - self.box.top - 0.5

    def in_scene(self, x: float, y: float) -> Point:
        column, row = self.in_cells(x, y)
        return column, row * self.aspect

    def place(self, piece: Piece) -> Piece:
        """A piece in the map's pixels, in scene units."""
        left, top = self.in_scene(piece.left, piece.top)
        return self._scaled(piece, left, top)

    def place_in_cell(self, piece: Piece) -> Piece:
        """A piece in pixels from a cell's bottom left corner, in scene units from its top left."""
        top = piece.top + self.tile_height
        return self._scaled(piece, piece.left / self.tile_width, top / self.tile_width)

    def _scaled(self, piece: Piece, left: float, top: float) -> Piece:
        width, height = piece.width / self.tile_width, piece.height / self.tile_width
        return replace(piece, left=left, top=top, width=width, height=height)
