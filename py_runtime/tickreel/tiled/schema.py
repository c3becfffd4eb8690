"""The parts of Tiled's JSON format that Tickreel reads. XML is turned into this shape first."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

_FAR = 10**9
Number = Annotated[float, Meta(ge=-_FAR, le=_FAR)]
Whole = Annotated[int, Meta(ge=-_FAR, le=_FAR)]
Count = Annotated[int, Meta(ge=0, le=_FAR)]
Positive = Annotated[int, Meta(ge=1, le=_FAR)]
Gid = Annotated[int, Meta(ge=0, lt=2**32)]


class Property(Struct):
    name: str = ""
    type: str = "string"
    value: Any = None


class WithProperties(Struct, kw_only=True):
    """Anything with a class and properties. Before Tiled 1.2, properties were two dicts."""

    class_: str = field(default="", name="class")
    properties: list[Property] | dict[str, Any] | None = None
    propertytypes: dict[str, str] = {}


class WithImage(WithProperties, kw_only=True):
    image: str = ""
    imagewidth: Count = 0
    imageheight: Count = 0
    transparentcolor: str = ""


class Point(Struct):
    x: Number = 0
    y: Number = 0


class RawObject(WithProperties):
    """An object as a file has it. What is None comes from the template, if there is one."""

    id: Any = None  # maps edited by hand have names here
    type: str = ""
    template: str = ""
    x: Number = 0
    y: Number = 0
    name: str | None = None
    width: Number | None = None
    height: Number | None = None
    rotation: Number | None = None
    opacity: Number | None = None
    visible: bool | None = None
    gid: Gid | None = None
    ellipse: bool | None = None
    capsule: bool | None = None
    point: bool | None = None
    polygon: list[Point] | None = None
    polyline: list[Point] | None = None
    text: Any = None


class RawChunk(Struct):
    x: Whole
    y: Whole
    width: Count
    height: Count
    data: list[int] | str


class RawLayer(WithImage):
    type: str
    name: str = ""
    visible: bool = True
    opacity: Number = 1
    x: Number = 0
    y: Number = 0
    offsetx: Number = 0
    offsety: Number = 0
    parallaxx: Number = 1
    parallaxy: Number = 1
    tintcolor: str = ""
    mode: str = "normal"
    width: Count | None = None
    height: Count | None = None
    encoding: str = "csv"
    compression: str = ""
    data: list[int] | str | None = None
    chunks: list[RawChunk] | None = None
    draworder: str = "topdown"
    objects: list[RawObject] = []
    repeatx: bool = False
    repeaty: bool = False
    layers: "list[RawLayer]" = []


class Collision(Struct):
    objects: list[RawObject] = []


class RawTile(WithImage):
    id: Count = 0
    type: str = ""
    x: Count = 0
    y: Count = 0
    width: Count = 0
    height: Count = 0
    objectgroup: Collision | None = None
    animation: list[Any] = []


class RawTileset(WithImage):
    """A tileset, or with `source` a reference to one."""

    firstgid: Positive = 1
    source: str = ""
    name: str = ""
    tilewidth: Count = 0
    tileheight: Count = 0
    tilecount: Count = 0
    margin: Count = 0
    spacing: Count = 0
    tileoffset: Point = field(default_factory=Point)
    objectalignment: str = "unspecified"
    tilerendersize: str = "tile"
    fillmode: str = "stretch"
    tiles: list[RawTile] | dict[int, RawTile] = []  # by id before Tiled 1.2, like the next two
    tileproperties: dict[int, dict[str, Any]] = {}
    tilepropertytypes: dict[int, dict[str, str]] = {}


class Template(Struct):
    object: RawObject
    tileset: RawTileset | None = None


class RawMap(WithProperties):
    tilewidth: Positive
    tileheight: Positive
    layers: list[RawLayer]
    width: Count = 0
    height: Count = 0
    orientation: str = "orthogonal"
    renderorder: str = "right-down"
    infinite: bool = False
    backgroundcolor: str = ""
    tilesets: list[RawTileset] = []
