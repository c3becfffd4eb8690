"""Reading a map, from its file to a `TiledMap`."""

import dataclasses
import math
import os
from collections.abc import Iterator
from pathlib import Path

import msgspec

from tickreel.sim.authored import Invalid, convert
from tickreel.tiled import cells, limits, schema
from tickreel.tiled.backdrop import Backdrop, Grid, Piece, Pieces
from tickreel.tiled.bounds import MapBounds, Point
from tickreel.tiled.cells import Block, CellBounds
from tickreel.tiled.colors import css_color
from tickreel.tiled.files import MapError, MapFiles
from tickreel.tiled.layers import PlacedLayer, flatten
from tickreel.tiled.objects import MapObject, ObjectReader
from tickreel.tiled.painting import LayerPainter, layer_picture
from tickreel.tiled.properties import read_properties
from tickreel.tiled.tiled_map import Painted, TiledMap, TileLayer
from tickreel.tiled.tilesets import Tilesets


@dataclasses.dataclass
class _LayerContent:
    """What a layer holds, in Tiled's coordinates."""

    layer: PlacedLayer
    blocks: list[Block]
    objects: list[MapObject]
    picture: Piece | None


def load(path: str | os.PathLike[str]) -> TiledMap:
    """Reads an orthogonal map in XML or JSON, with its tilesets, templates and images."""
    return _MapReader(Path(path)).read()


class _MapReader:
    """The reader of one map, which checks its limits before it decodes a layer."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._files = MapFiles(path)
        self._document = self._files.document(path, schema.RawMap)
        self._layers = flatten(self._document.layers, self._files)
        self._tile_layers = [layer for layer in self._layers if layer.data.type == "tilelayer"]
        self._check_before_decoding()
        self._tilesets = Tilesets(self._document.tilesets, path, self._files, opened={})
        self._objects = ObjectReader(self._files, self._tilesets, self._layers)

    def read(self) -> TiledMap:
        document = self._document
        contents = [self._content(layer) for layer in self._layers]
        frame = MapBounds(document.tilewidth, document.tileheight, self._extent(contents))
        painter = LayerPainter(document.renderorder, self._files, self._tilesets, frame)
        tile_layers: list[TileLayer] = []
        objects: list[MapObject] = []
        painted: list[Painted] = []
        for content in contents:
            layer = content.layer
            if layer.data.type == "tilelayer":
                tile_layer, grid = _tile_layer(content, frame, painter)
                tile_layers.append(tile_layer)
                painted += [grid] if grid else []
            elif content.picture is not None:
                painted.append(painter.image_layer(layer, content.picture))
            else:
                placed = [_placed(item, frame) for item in content.objects]
                objects += placed
                painted.append(_drawing_order(placed, layer))
        background = css_color(document.backgroundcolor, self._path)
        return TiledMap(
            path=self._path,
            columns=frame.box.columns,
            rows=frame.box.rows,
            origin=(frame.box.left, frame.box.top),
            aspect=frame.aspect,
            background=background,
            kind=document.class_,
            properties=read_properties(document, self._path),
            warnings=list(self._files.warnings),
            layers=tile_layers,
            objects=objects,
            images=self._checked_images(painted, objects, frame),
            _tilesets=self._tilesets,
            _frame=frame,
            _painted=painted,
        )

    def _check_before_decoding(self) -> None:
        document = self._document
        if document.orientation != "orthogonal":
            problem = f"the map's orientation is {document.orientation}"
            raise MapError(self._path, f"{problem}; only orthogonal maps can be read")
        if not document.infinite:
            self._check_size(document.width, document.height)
        stored = 0
        for layer in self._tile_layers:
            for chunk in cells.chunks_of(layer.data, document):
                self._check_sides(chunk.width, chunk.height, layer.title)
                stored += chunk.width * chunk.height
        self._check_cells(stored)

    def _check_size(self, columns: int, rows: int) -> None:
        if not (columns and rows):
            raise MapError(self._path, "the map has no width or no height")
        self._check_sides(columns, rows, "the map")
        self._check_cells(columns * rows * len(self._tile_layers))

    def _check_sides(self, columns: int, rows: int, title: str) -> None:
        if max(columns, rows) > limits.MAX_SIDE:
            problem = f"{title} is {columns:,} x {rows:,} tiles"
            limit = f"the limit of {limits.MAX_SIDE:,} a side"
            raise MapError(self._path, f"{problem}, past {limit}; split it")

    def _check_cells(self, count: int) -> None:
        if count > limits.MAX_CELLS:
            problem = f"the tile layers have {count:,} cells in all"
            limit = f"the limit of {limits.MAX_CELLS:,}"
            raise MapError(self._path, f"{problem}, past {limit}; merge layers or split the map")

    def _content(self, layer: PlacedLayer) -> _LayerContent:
        content = _LayerContent(layer, [], [], None)
        if layer.data.type == "tilelayer":
            chunks = cells.chunks_of(layer.data, self._document)
            content.blocks = [cells.decode(chunk, layer, self._path) for chunk in chunks]
        elif layer.data.type == "objectgroup":
            content.objects = [self._objects.read(data, layer) for data in layer.data.objects]
        else:
            content.picture = layer_picture(layer, self._files)
        return content

    def _extent(self, contents: list[_LayerContent]) -> CellBounds:
        if not self._document.infinite:
            return CellBounds(0, 0, self._document.width, self._document.height)
        box = cells.around(box for content in contents for box in self._occupied(content))
        self._check_size(box.columns, box.rows)
        return box

    def _occupied(self, content: _LayerContent) -> Iterator[CellBounds]:
        yield from filter(None, map(cells.occupied, content.blocks))
        for item in content.objects:
            yield self._cells_under(item.outline)
        if picture := content.picture:
            far_corner = (picture.left + picture.width, picture.top + picture.height)
            yield self._cells_under([(picture.left, picture.top), far_corner])

    def _cells_under(self, corners: list[Point]) -> CellBounds:
        columns = [x / self._document.tilewidth for x, _ in corners]
        rows = [y / self._document.tileheight for _, y in corners]
        left, top = math.floor(min(columns)), math.floor(min(rows))
        right, bottom = math.ceil(max(columns)), math.ceil(max(rows))
        return CellBounds(left, top, max(right, left + 1), max(bottom, top + 1))

    def _checked_images(
        self, painted: list[Painted], objects: list[MapObject], frame: MapBounds
    ) -> dict[str, bytes]:
        """The images in use. What is loaded must also pass when it comes back from a world file."""
        layers = [layer for layer in painted if not isinstance(layer, list)]
        if pieces := tuple(item.piece for item in objects if item.piece):
            layers.append(Pieces(pieces))
        everything = Backdrop(frame.aspect, layers=tuple(layers))
        try:
            convert(msgspec.to_builtins(everything), Backdrop).check(self._files.images)
        except Invalid as error:
            raise MapError(self._path, f"the map cannot be drawn: {error.problem}") from None
        return {name: self._files.images[name] for name in sorted(everything.image_names())}


def _tile_layer(
    content: _LayerContent, frame: MapBounds, painter: LayerPainter
) -> tuple[TileLayer, Grid | None]:
    layer = content.layer
    gids = cells.lay_out(content.blocks, frame.box)
    content.blocks = []  # a large map would be held twice
    plain = cells.without_flips(gids)
    tile_layer = TileLayer(
        name=layer.data.name,
        kind=layer.kind,
        properties=layer.properties,
        visible=layer.visible,
        offset=(layer.x / frame.tile_width, layer.y / frame.tile_height),
        gids=plain,
        flipped_gids=plain if plain == gids else gids,
    )
    return tile_layer, painter.tile_layer(layer, gids)


def _placed(item: MapObject, frame: MapBounds) -> MapObject:
    return dataclasses.replace(
        item,
        footprint=[[frame.in_cells(x, y) for x, y in shape] for shape in item.footprint],
        outline=[frame.in_cells(x, y) for x, y in item.outline],
        piece=item.piece and frame.place(item.piece),
    )


def _drawing_order(objects: list[MapObject], layer: PlacedLayer) -> list[MapObject]:
    """The visible objects of a layer, the lowest first."""
    pairs = list(zip(objects, layer.data.objects, strict=False))
    if layer.data.draworder != "index":
        pairs.sort(key=lambda pair: pair[1].y)
    return [item for item, _ in pairs if item.visible]
