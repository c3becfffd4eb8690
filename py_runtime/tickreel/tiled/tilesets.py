"""Tilesets: what each tile id means, and which part of which image shows it."""

from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from tickreel.tiled import schema
from tickreel.tiled.backdrop import Piece
from tickreel.tiled.colors import plain_color, transparent_color
from tickreel.tiled.files import ImageFile, MapError, MapFiles, beside
from tickreel.tiled.properties import Properties, read_files, read_properties

FLIP_X, FLIP_Y, TRANSPOSE = 1 << 31, 1 << 30, 1 << 29
ID_BITS = (1 << 28) - 1  # the bit above turns hexagons, and Tiled leaves it in other maps too


@dataclass(frozen=True)
class TileInfo:
    """What a tileset says about one tile."""

    kind: str = ""
    properties: Properties = field(default_factory=dict)
    has_collision: bool = False
    files: dict[str, Path] = field(default_factory=dict)


class Tileset:
    """One image cut into tiles, or a collection with an image for each."""

    def __init__(self, data: schema.RawTileset, path: Path, files: MapFiles) -> None:
        self.data = data
        self._path = path
        self._files = files
        self._tiles = _tiles_by_id(data)
        self._infos = {id: _info(tile, path) for id, tile in self._tiles.items()}
        self._pictures: dict[int, Piece] = {}
        self._sheet: ImageFile | None = None
        self._columns = self._count_on_sheet = 0
        if data.image:
            self._cut_sheet()

    def has(self, id: int) -> bool:
        if not self.data.image:
            return id in self._tiles
        count = max(self.data.tilecount, self._count_on_sheet)
        if count == 0 and self._sheet is None:
            return True  # an old tileset whose image is missing does not say where it ends
        return id < count

    def info(self, id: int) -> TileInfo:
        return self._infos.get(id) or TileInfo()

    def collision_shapes(self, id: int) -> list[schema.RawObject]:
        group = self._tiles[id].objectgroup if id in self._tiles else None
        return group.objects if group else []

    def picture(self, id: int) -> Piece:
        """The tile at its own size, in pixels."""
        if id not in self._pictures:
            if id in self._tiles and self._tiles[id].animation:
                self._warn("has animated tiles, which are shown still")
            plain = Piece(
                width=self.data.tilewidth or 1,
                height=self.data.tileheight or 1,
                color=plain_color(self.data.name, id),
            )
            find = self._from_sheet if self.data.image else self._from_collection
            self._pictures[id] = find(id, plain)
        return self._pictures[id]

    def _cut_sheet(self) -> None:
        data = self.data
        if not (data.tilewidth and data.tileheight):
            raise MapError(self._path, f"the tileset {data.name!r} has no tile width or height")
        self._sheet = self._files.image(data.image, self._path)
        # Tiled too goes by the image as it is now, and not by the size written down for it.
        width, height = self._sheet[1:] if self._sheet else (data.imagewidth, data.imageheight)
        self._columns = self._fitting(width, data.tilewidth)
        self._count_on_sheet = self._columns * self._fitting(height, data.tileheight)
        if data.imagewidth and self._fitting(data.imagewidth, data.tilewidth) != self._columns:
            self._warn("was made for an image of another width, so its tiles may be mixed up")

    def _fitting(self, length: int, tile_length: int) -> int:
        room = length - self.data.margin + self.data.spacing
        return max(0, room // (tile_length + self.data.spacing))

    def _from_sheet(self, id: int, plain: Piece) -> Piece:
        data = self.data
        if self._sheet is None:
            return plain
        if id >= self._count_on_sheet:
            self._warn("has tiles outside its image, so plain colours stand in for them")
            return plain
        row, column = divmod(id, self._columns)
        left = data.margin + column * (data.tilewidth + data.spacing)
        top = data.margin + row * (data.tileheight + data.spacing)
        return Piece(
            width=data.tilewidth,
            height=data.tileheight,
            image=self._sheet.name,
            area=(left, top, data.tilewidth, data.tileheight),
            transparent=transparent_color(data.transparentcolor, self._path),
        )

    def _from_collection(self, id: int, plain: Piece) -> Piece:
        tile = self._tiles[id]
        image = self._files.image(tile.image, self._path) if tile.image else None
        if image is not None:
            width = min(tile.width or image.width, image.width - tile.x)
            height = min(tile.height or image.height, image.height - tile.y)
            if width > 0 and height > 0:
                whole = (width, height) == (image.width, image.height)
                return Piece(
                    width=width,
                    height=height,
                    image=image.name,
                    area=None if whole else (tile.x, tile.y, width, height),
                    transparent=transparent_color(tile.transparentcolor, self._path),
                )
            self._warn("has tiles outside its image, so plain colours stand in for them")
        width_stated = tile.width or tile.imagewidth or plain.width
        height_stated = tile.height or tile.imageheight or plain.height
        return replace(plain, width=width_stated, height=height_stated)

    def _warn(self, problem: str) -> None:
        self._files.warn(self._path, f"the tileset {self.data.name!r} {problem}")


class PlacedTile(NamedTuple):
    """A tile as a cell or an object uses it. `gid` has its flips."""

    tileset: Tileset
    id: int
    gid: int

    def size(self) -> tuple[float, float]:
        picture = self.tileset.picture(self.id)
        return picture.width, picture.height

    def piece_in_cell(self, width: float, height: float) -> Piece:
        """For a cell of this size. The tileset says whether the tile keeps its own."""
        fits_grid = self.tileset.data.tilerendersize == "grid"
        return self.piece(width, height) if fits_grid else self.piece(*self.size())

    def piece(self, width: float, height: float) -> Piece:
        """The tile fitted into a box of this size whose bottom left corner is (0, 0), in pixels."""
        data = self.tileset.data
        picture = self.tileset.picture(self.id)
        scale_x, scale_y = width / picture.width, height / picture.height
        shown_width, shown_height = width, height
        if data.fillmode == "preserve-aspect-fit":
            scale_x = scale_y = min(scale_x, scale_y)
            shown_width, shown_height = picture.width * scale_x, picture.height * scale_y
        if self.gid & TRANSPOSE:  # the box turns with the tile, and keeps its bottom left corner
            width, height = height, width
            shown_width, shown_height = shown_height, shown_width
        return replace(
            picture,
            left=data.tileoffset.x * scale_x + (width - shown_width) / 2,
            top=data.tileoffset.y * scale_y - (height + shown_height) / 2,
            width=shown_width,
            height=shown_height,
            flip_x=bool(self.gid & FLIP_X),
            flip_y=bool(self.gid & FLIP_Y),
            transpose=bool(self.gid & TRANSPOSE),
        )


_Opened = dict[Path, Tileset]  # a map shares these with its templates


class Tilesets:
    """The tilesets that one map or template numbers its tiles by."""

    def __init__(
        self, listed: list[schema.RawTileset], path: Path, files: MapFiles, opened: _Opened
    ) -> None:
        self.opened = opened
        self._path = path
        listed = sorted(listed, key=lambda entry: entry.firstgid)
        self._first_gids = [entry.firstgid for entry in listed]
        self._tilesets = [_open(entry, path, files, opened) for entry in listed]

    def find(self, gid: int, user: str) -> PlacedTile:
        """`user` is what a message calls the layer or object that has this tile."""
        number = gid & ID_BITS
        index = bisect_right(self._first_gids, number) - 1
        if index >= 0:
            tileset, id = self._tilesets[index], number - self._first_gids[index]
            if tileset.has(id):
                return PlacedTile(tileset, id, gid)
            cause = f"the tileset {tileset.data.name!r} has no tile {id}"
        else:
            cause = "no tileset starts that low" if self._tilesets else "there is no tileset"
        raise MapError(self._path, f"{user} has the tile id {number}, out of range: {cause}")


def _open(entry: schema.RawTileset, owner: Path, files: MapFiles, opened: _Opened) -> Tileset:
    if not entry.source:
        return Tileset(entry, owner, files)
    path = beside(owner, entry.source)
    if path not in opened:
        opened[path] = Tileset(files.document(path, schema.RawTileset, owner), path, files)
    return opened[path]


def _tiles_by_id(data: schema.RawTileset) -> dict[int, schema.RawTile]:
    listed = data.tiles
    tiles = dict(listed) if isinstance(listed, dict) else {tile.id: tile for tile in listed}
    for id, properties in data.tileproperties.items():
        types = data.tilepropertytypes.get(id, {})
        tiles[id] = replace(
            tiles.get(id, schema.RawTile()), properties=properties, propertytypes=types
        )
    return tiles


def _info(tile: schema.RawTile, path: Path) -> TileInfo:
    has_collision = tile.objectgroup is not None and bool(tile.objectgroup.objects)
    kind, properties = tile.class_ or tile.type, read_properties(tile, path)
    return TileInfo(kind, properties, has_collision, read_files(tile, path))
