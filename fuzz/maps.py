"""Tiled maps in both formats. Each is read and painted, and imported and played as a world."""

import base64
import json
import shutil
import struct
import zlib
from functools import cache
from pathlib import Path
from random import Random
from typing import Any
from xml.etree import ElementTree

import maps
import rooms

from fuzz.playing import play
from fuzz.samples import ROOT
from fuzz.target import Target
from fuzz.trees import as_json, json_mutator, mutated
from tickreel import tiled
from tickreel.errors import UsageError
from tickreel.room import Room
from tickreel.room.importer import import_maps

_YARD = ROOT / "tests" / "tiled" / "yard"


def _seeds(scratch: Path) -> list[bytes]:
    shutil.copytree(_YARD, scratch, dirs_exist_ok=True)
    made = maps.write_map(scratch / "seed.tmj", maps.tiles(*["...r.f.."] * 6), _things())
    document = json.loads(made.read_bytes())
    cells = zlib.compress(struct.pack("<48I", *document["layers"][0]["data"]))
    packed = {"data": base64.b64encode(cells).decode(), "encoding": "base64", "compression": "zlib"}
    chunk = {"x": -16, "y": 0, "width": 8, "height": 6, "data": document["layers"][0]["data"]}
    endless = {"type": "tilelayer", "name": "ground", "chunks": [chunk]}
    _donors().extend([document, json.loads((_YARD / "yard.tmj").read_bytes())])
    _donors().append({**document, "layers": [document["layers"][0] | packed]})
    _donors().append({**document, "infinite": True, "layers": [endless]})
    yard, tileset = (_YARD / "yard.tmx").read_text("utf-8"), (_YARD / "ground.tsx").read_text()
    embedded = tileset.partition("?>")[2].replace("<tileset", '<tileset firstgid="1"')
    whole = yard.replace('<tileset firstgid="1" source="ground.tsx"/>', embedded)
    return [yard.encode(), whole.encode(), *map(as_json, _donors())]


@cache
def _donors() -> list[Any]:
    return []


def _things() -> Any:
    script = json.dumps(rooms.script(onInteract=[rooms.LIGHT]))
    return maps.things(
        maps.thing(1, "spawn", 1, 1),
        maps.thing(2, "prop", 2, 1, "lamp", gid=4, script=script),
        maps.thing(3, "door", 4, 2, "door", requires=(4,)),
        maps.thing(4, "item", 1, 3, "key"),
        maps.thing(5, "plate", 2, 4, "plate"),
        maps.thing(6, "gate", 6, 4, opens_when=(5,)),
        maps.thing(7, "chest", 0, 5, capacity=2, holds="apple"),
        maps.thing(8, "portal", 7, 0, to=(1,)),
        maps.thing(9, "speaker", 0, 0, lines="Hello"),
        maps.thing(10, "crate", 1, 4, mass=2),
        maps.thing(11, "platform", 6, 1, path=(12,), speed=2),
        maps.thing(12, "", 6, 1, size=(0, 0)) | {"polyline": [{"x": 0, "y": 0}, {"x": 8, "y": 8}]},
    )


def _mutate(data: bytes, chance: Random) -> bytes | None:
    if not data.startswith(b"<"):
        return json_mutator(_donors)(data, chance)
    try:
        tree = mutated(_as_tree(ElementTree.fromstring(data)), chance)
        return bytes(ElementTree.tostring(_as_element(tree)))
    except (ElementTree.ParseError, LookupError, TypeError, ValueError, AttributeError):
        return None


def _as_tree(element: ElementTree.Element) -> dict[str, Any]:
    """Whole numbers become numbers, so that they are mutated as such."""
    named = {key: int(text) if text.isdecimal() else text for key, text in element.items()}
    tree = {"kind": element.tag, **named, "children": [_as_tree(each) for each in element]}
    return {**tree, "content": element.text} if (element.text or "").strip() else tree


def _as_element(tree: dict[str, Any]) -> ElementTree.Element:
    element = ElementTree.Element(str(tree.pop("kind")))
    element.text = str(tree.pop("content", ""))
    element.extend([_as_element(each) for each in tree.pop("children", [])])
    element.attrib = {key: str(value) for key, value in tree.items()}
    return element


def _check(data: bytes, scratch: Path) -> None:
    path = scratch / "input.tmx"  # the reader goes by the content
    path.write_bytes(data)
    try:
        tiled.load(path).backdrop()
        world = import_maps([path]).world
    except UsageError:
        return
    play(Room, Room.config(world), Random(zlib.crc32(data)), 4)


TILED = Target(_seeds, _mutate, _check)
