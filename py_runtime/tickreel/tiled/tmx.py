"""Tiled's XML files, turned into the shape of its JSON files. Numbers stay text."""

from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tickreel.tiled.limits import MAX_ELEMENTS, MAX_NESTING, MAX_OBJECTS, TOO_MANY_OBJECTS

Json = dict[str, Any]

_LAYER_TYPES = {
    "layer": "tilelayer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}


def read_xml(data: bytes) -> Json:
    """A map, tileset or template, with its root's tag as `type`. Raises ValueError."""
    root = _XmlParser().parse(data)
    shapes = {"map": _map, "tileset": _tileset, "template": _template}
    fields = shapes[root.tag](root) if root.tag in shapes else {}
    return {**fields, "type": root.tag}


class _XmlParser:
    """A parser that builds a tree within the limits. Cells as <tile> elements become CSV."""

    def __init__(self) -> None:
        self._tree = TreeBuilder()
        self._open: list[str] = []
        self._elements = self._objects = 0
        self._cells: list[str] = []
        self._in_cell = False

    def parse(self, data: bytes) -> Element:
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartElementHandler = self._start
        parser.EndElementHandler = self._end
        parser.CharacterDataHandler = self._text
        try:
            parser.Parse(data, True)
        except (expat.ExpatError, LookupError) as error:  # the latter for an unknown encoding
            raise ValueError(f"the XML is broken ({error})") from None
        return self._tree.close()

    def _doctype(self, name: str, system: object, public: object, has_declarations: int) -> None:
        # Entities can expand without bound. Old maps only name a DTD, which is never fetched.
        if has_declarations:
            raise ValueError("the XML declares entities or other markup, which Tiled never does")

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._in_cell:
            raise ValueError(f"the XML has a <{tag}> inside a cell of a tile layer")
        if tag == "tile" and self._open and self._open[-1] in ("data", "chunk"):
            self._cells.append(attributes.get("gid", "0"))
            self._in_cell = True
            return
        self._elements += 1
        if self._elements > MAX_ELEMENTS:
            raise ValueError(f"the XML has more than {MAX_ELEMENTS:,} elements")
        if len(self._open) >= MAX_NESTING:
            raise ValueError(f"the XML is nested more than {MAX_NESTING} levels deep")
        if tag == "object" and "tileset" not in self._open:
            self._objects += 1
            if self._objects > MAX_OBJECTS:
                raise ValueError(TOO_MANY_OBJECTS)
        self._open.append(tag)
        self._tree.start(tag, attributes)

    def _text(self, text: str) -> None:
        if not self._cells:
            self._tree.data(text)

    def _end(self, tag: str) -> None:
        if self._in_cell:
            self._in_cell = False
            return
        if self._cells:
            self._tree.data(",".join(self._cells))
            self._cells = []
        self._open.pop()
        self._tree.end(tag)


def _map(element: Element) -> Json:
    tilesets = [_tileset(child) for child in element.findall("tileset")]
    return {**_described(element), "tilesets": tilesets, "layers": _layers(element)}


def _template(element: Element) -> Json:
    fields = {}
    for child in element:
        if child.tag == "tileset":
            fields["tileset"] = _tileset(child)
        elif child.tag == "object":
            fields["object"] = _object(child)
    return fields


def _tileset(element: Element) -> Json:
    fields = _pictured(element)
    fields["tiles"] = [_tile(child) for child in element.findall("tile")]
    for offset in element.findall("tileoffset"):
        fields["tileoffset"] = offset.attrib
    return fields


def _tile(element: Element) -> Json:
    fields = _pictured(element)
    shapes = element.findall("objectgroup/object")
    fields["objectgroup"] = {"objects": [_object(shape) for shape in shapes]}
    fields["animation"] = element.findall("animation/frame")
    return fields


def _layers(parent: Element) -> list[Json]:
    return [_layer(child) for child in parent if child.tag in _LAYER_TYPES]


def _layer(element: Element) -> Json:
    fields = _pictured(element)
    fields["type"] = _LAYER_TYPES[element.tag]
    fields["layers"] = _layers(element)
    fields["objects"] = [_object(child) for child in element.findall("object")]
    for data in element.findall("data"):
        fields.update(data.attrib)
        chunks = [{**chunk.attrib, "data": chunk.text or ""} for chunk in data.findall("chunk")]
        if chunks:
            fields["chunks"] = chunks
        else:
            fields["data"] = data.text or ""
    return fields


def _object(element: Element) -> Json:
    fields = _described(element)
    for child in element:
        if child.tag in ("ellipse", "capsule", "point", "text"):
            fields[child.tag] = True
        elif child.tag in ("polygon", "polyline"):
            fields[child.tag] = _points(child.get("points", ""))
    return fields


def _points(text: str) -> list[Json]:
    if text.count(",") > MAX_ELEMENTS:
        raise ValueError(f"an object has more than {MAX_ELEMENTS:,} corners")
    pairs = (pair.partition(",") for pair in text.split(maxsplit=MAX_ELEMENTS))
    return [{"x": x, "y": y} for x, _, y in pairs]


def _pictured(element: Element) -> Json:
    fields = _described(element)
    for image in element.findall("image"):
        embedded = image.findtext("data")
        fields["image"] = f"data:;base64,{embedded}" if embedded else image.get("source", "")
        fields["imagewidth"] = image.get("width", 0)
        fields["imageheight"] = image.get("height", 0)
        fields["transparentcolor"] = image.get("trans", "")
    return fields


def _described(element: Element) -> Json:
    return {**element.attrib, "properties": _properties(element)}


def _properties(element: Element) -> list[Json]:
    return [_property(child) for child in element.findall("properties/property")]


def _property(element: Element) -> Json:
    value: object
    if element.get("type") == "class":
        value = _properties(element)
    elif element.get("type") == "list":
        value = [_property(item) for item in element.findall("item")]
    else:
        value = element.get("value", element.text)  # text of several lines is the content
    return {**element.attrib, "value": value}
