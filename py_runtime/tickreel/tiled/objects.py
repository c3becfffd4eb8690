"""The objects of a map, with their templates applied and their corners worked out."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec.structs import replace

from tickreel import math as portable
from tickreel.tiled import schema
from tickreel.tiled.backdrop import Piece
from tickreel.tiled.bounds import Point
from tickreel.tiled.files import MapFiles, beside
from tickreel.tiled.layers import PlacedLayer, clamp_opacity
from tickreel.tiled.properties import Properties, read_files, read_properties
from tickreel.tiled.tilesets import PlacedTile, TileInfo, Tilesets

Shape = Literal["rectangle", "ellipse", "capsule", "point", "polygon", "polyline", "text", "tile"]

_ELLIPSE_CORNERS = 16
_OVERRIDABLE = ("name", "width", "height", "rotation", "opacity", "visible")
_SHAPE_FIELDS: tuple[Shape, ...] = ("ellipse", "capsule", "point", "polygon", "polyline", "text")
# Where a tile object's position lies in its box, as parts of its width and height.
_ANCHORS = {
    "topleft": (0, 0),
    "top": (0.5, 0),
    "topright": (1, 0),
    "left": (0, 0.5),
    "center": (0.5, 0.5),
    "right": (1, 0.5),
    "bottomleft": (0, 1),
    "bottom": (0.5, 1),
    "bottomright": (1, 1),
}
_QUARTER_TURNS: dict[float, Point] = {0: (1, 0), 90: (0, 1), 180: (-1, 0), 270: (0, -1)}


@dataclass(frozen=True)
class MapObject:
    """An object. `outline` is in cells, where (0, 0) spans -0.5 to 0.5; `piece` is in scene units.

    `visible` is False too if its layer or a group around that is hidden. `footprint` has the
    outlines of its tile's collision shapes, in cells. `files` has the path that each property of
    the type file names, which may start from a template or a tileset.
    """

    id: int
    name: str
    kind: str
    layer_kind: str
    layer_name: str
    layer_properties: Properties
    properties: Properties
    visible: bool
    shape: Shape
    outline: list[Point]
    piece: Piece | None
    footprint: list[list[Point]]
    files: dict[str, Path] = field(default_factory=dict)


class _ObjectFields(NamedTuple):
    """An object as one file has it, or a template and its instance together."""

    data: schema.RawObject
    properties: Properties
    files: dict[str, Path]
    tile: PlacedTile | None


class ObjectReader:
    """The reader of objects, whose outline and piece are still in the map's pixels."""

    def __init__(self, files: MapFiles, tilesets: Tilesets, layers: list[PlacedLayer]) -> None:
        self._files = files
        self._tilesets = tilesets
        self._templates: dict[Path, _ObjectFields] = {}
        self._ids: set[int] = set()
        stated = (_stated_id(data) for layer in layers for data in layer.data.objects)
        self._highest_id = max(stated, default=0)

    def read(self, own: schema.RawObject, layer: PlacedLayer) -> MapObject:
        id = self._unique_id(own)
        source = _source(own, self._files.map_path, self._tilesets, f"object {id}")
        if own.template:
            source = _applied(self._template(own.template), source)
        data, tile = source.data, source.tile
        info = tile.tileset.info(tile.id) if tile else TileInfo()
        properties = info.properties | source.properties
        shape = "tile" if tile else _shape(data)
        turn = _Placement(data.x + layer.x, data.y + layer.y, data.rotation or 0)
        corners, piece = _tile_corners(data, tile) if tile else (_corners(data, shape), None)
        footprint = footprint_of(tile, piece) if tile and piece else []
        self._files.count_details(len(properties) + len(corners) + sum(map(len, footprint)))
        if piece is not None:
            opacity = 1.0 if data.opacity is None else clamp_opacity(data.opacity)
            piece = replace(turn.piece(piece), opacity=layer.opacity * opacity)
        visible = layer.visible and data.visible is not False
        if shape == "text" and visible:
            self._files.warn(self._files.map_path, f"the text in {layer.title} is not shown")
        return MapObject(
            id=id,
            name=data.name or "",
            kind=data.class_ or data.type or info.kind,
            layer_kind=layer.kind,
            layer_name=layer.data.name,
            layer_properties=layer.properties,
            properties=properties,
            visible=visible,
            shape=shape,
            outline=[turn.point(x, y) for x, y in corners],
            piece=piece,
            footprint=[[turn.point(x, y) for x, y in shape] for shape in footprint],
            files=_files_over(info.files, source),
        )

    def _unique_id(self, data: schema.RawObject) -> int:
        """Old maps have no ids, and maps edited by hand have repeated ones or names."""
        id = _stated_id(data)
        if id == 0 or id in self._ids:
            id = self._highest_id = self._highest_id + 1
        self._ids.add(id)
        return id

    def _template(self, source: str) -> _ObjectFields:
        path = beside(self._files.map_path, source)
        if path not in self._templates:
            template = self._files.document(path, schema.Template, self._files.map_path)
            listed = [template.tileset] if template.tileset else []
            tilesets = Tilesets(listed, path, self._files, self._tilesets.opened)
            self._templates[path] = _source(template.object, path, tilesets, "the template")
        return self._templates[path]


class _Placement:
    """An object's position and clockwise turn, which puts what is relative to it on the map."""

    def __init__(self, x: float, y: float, degrees: float) -> None:
        self._x, self._y = x, y
        self._radians = math.radians(degrees)
        # Exact, so that a turned wall does not reach into the next cell by a rounding error.
        exact = _QUARTER_TURNS.get(degrees % 360)
        direction: Point = exact or (portable.cos(self._radians), portable.sin(self._radians))
        self._cos, self._sin = direction

    def point(self, x: float, y: float) -> Point:
        return self._x + x * self._cos - y * self._sin, self._y + x * self._sin + y * self._cos

    def piece(self, piece: Piece) -> Piece:
        half_width, half_height = piece.width / 2, piece.height / 2
        x, y = self.point(piece.left + half_width, piece.top + half_height)
        return replace(piece, left=x - half_width, top=y - half_height, rotation=self._radians)


def footprint_of(tile: PlacedTile, piece: Piece) -> list[list[Point]]:
    """A tile's collision shapes where `piece` shows it. A line goes there and back."""
    own_width, own_height = tile.size()

    def shown_at(x: float, y: float) -> Point:
        across, down = x / own_width, y / own_height
        across, down = (down, across) if piece.transpose else (across, down)
        across = 1 - across if piece.flip_x else across
        down = 1 - down if piece.flip_y else down
        return piece.left + across * piece.width, piece.top + down * piece.height

    outlines = []
    for data in tile.tileset.collision_shapes(tile.id):
        turn, shape = _Placement(data.x, data.y, data.rotation or 0), _shape(data)
        outline = [shown_at(*turn.point(x, y)) for x, y in _corners(data, shape)]
        outlines.append(outline + outline[::-1] if shape == "polyline" else outline)
    return outlines


def _stated_id(data: schema.RawObject) -> int:
    text = str(data.id) if isinstance(data.id, int | str) else ""
    return int(text) if text.isdecimal() and len(text) <= 10 else 0


def _source(data: schema.RawObject, path: Path, tilesets: Tilesets, title: str) -> _ObjectFields:
    tile = tilesets.find(data.gid, title) if data.gid else None
    return _ObjectFields(data, read_properties(data, path), read_files(data, path), tile)


def _applied(template: _ObjectFields, instance: _ObjectFields) -> _ObjectFields:
    base, own = template.data, instance.data
    inherited = [name for name in _OVERRIDABLE if getattr(own, name) is None]
    if _shape(own) == "rectangle":
        inherited += _SHAPE_FIELDS
    kind = own.class_ or own.type or base.class_ or base.type
    data = replace(own, class_=kind, **{name: getattr(base, name) for name in inherited})
    properties = template.properties | instance.properties
    files = _files_over(template.files, instance)
    return _ObjectFields(data, properties, files, instance.tile or template.tile)


def _files_over(inherited: dict[str, Path], source: _ObjectFields) -> dict[str, Path]:
    kept = {name: path for name, path in inherited.items() if name not in source.properties}
    return kept | source.files


def _shape(data: schema.RawObject) -> Shape:
    for shape in _SHAPE_FIELDS:
        if getattr(data, shape) not in (None, False):
            return shape
    return "rectangle"


def _corners(data: schema.RawObject, shape: Shape) -> list[Point]:
    if shape == "point":
        return [(0, 0)]
    if shape in ("polygon", "polyline"):
        return [(point.x, point.y) for point in getattr(data, shape)] or [(0, 0)]
    width, height = data.width or 0, data.height or 0
    if shape == "ellipse":
        return [(width * x, height * y) for x, y in _CIRCLE]
    return _capsule(width, height) if shape == "capsule" else _box(0, 0, width, height)


def _capsule(width: float, height: float) -> list[Point]:
    """A box whose corners are quarters of a circle as wide as its shorter side."""
    diameter, quarter = min(abs(width), abs(height)), _ELLIPSE_CORNERS // 4
    left, top = min(0, width), min(0, height)
    right, bottom = max(0, width) - diameter, max(0, height) - diameter
    circle = [*_CIRCLE, _CIRCLE[0]]
    corners = [(right, bottom), (left, bottom), (left, top), (right, top)]
    return [
        (across + x * diameter, down + y * diameter)
        for number, (across, down) in enumerate(corners)
        for x, y in circle[number * quarter : (number + 1) * quarter + 1]
    ]


def _tile_corners(data: schema.RawObject, tile: PlacedTile) -> tuple[list[Point], Piece]:
    own_width, own_height = tile.size()
    width, height = abs(data.width or own_width), abs(data.height or own_height)
    tileset = tile.tileset.data
    anchor_x, anchor_y = _ANCHORS.get(tileset.objectalignment, _ANCHORS["bottomleft"])
    left, top = -anchor_x * width, -anchor_y * height
    piece = tile.piece(width, height)
    piece = replace(piece, left=left + piece.left, top=top + height + piece.top)
    left += tileset.tileoffset.x * width / own_width
    top += tileset.tileoffset.y * height / own_height
    return _box(left, top, width, height), piece


def _box(left: float, top: float, width: float, height: float) -> list[Point]:
    right, bottom = left + width, top + height
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


# Within the box from (0, 0) to (1, 1), clockwise from the right.
_CIRCLE = [
    _Placement(0.5, 0.5, 360 * corner / _ELLIPSE_CORNERS).point(0.5, 0)
    for corner in range(_ELLIPSE_CORNERS)
]
