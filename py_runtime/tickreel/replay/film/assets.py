"""Backdrop layers and images, named by their contents so that each is sent once."""

import hashlib
from typing import Any

import msgspec

from tickreel.replay.film.format import AnyStroke, Fill, Image, Rect, SpriteRef, Text, Tiles, Wall
from tickreel.sim.scene import Sprite, Tile
from tickreel.sim.tick import MAX_LABEL
from tickreel.sim.values.text import storable

_STROKES: dict[str, Any] = {
    "tiles": Tiles,
    "wall": Wall,
    "rect": Rect,
    "image": Image,
    "text": Text,
}


def label(text: str | None) -> str | None:
    return None if text is None else storable(text, MAX_LABEL)


class Assets:
    def __init__(self) -> None:
        self.used: set[str] = set()
        self._held: set[str] = set()  # by the page, since the chunk before this one
        self._image_names: dict[bytes, str] = {}
        self._new_layers: dict[str, list[AnyStroke]] = {}
        self._new_images: dict[str, bytes] = {}

    def start_chunk(self) -> None:
        self._held, self.used = self.used, set()
        self._image_names.clear()

    def take_new(self) -> tuple[dict[str, list[AnyStroke]], dict[str, bytes]]:
        new = self._new_layers, self._new_images
        self._new_layers, self._new_images = {}, {}
        return new

    def layer(self, strokes: list[dict[str, Any]]) -> str:
        layer = [self._stroke(**stroke) for stroke in strokes]
        name = _name_of(msgspec.msgpack.encode(layer))
        if self._use(name):
            self._new_layers[name] = layer
        return name

    def sprite(self, sprite: Sprite) -> SpriteRef:
        name = self._image_names.get(sprite.image)
        if name is None:
            name = self._image_names[sprite.image] = _name_of(sprite.image)
            if self._use(name):
                self._new_images[name] = sprite.image
        flips = sprite.flip_x, sprite.flip_y, sprite.transpose
        return SpriteRef(name, sprite.area, *flips, sprite.transparent)

    def _stroke(self, kind: str, **fields: Any) -> AnyStroke:
        if kind == "tiles":
            fields["palette"] = [self._fill(fill) for fill in fields["palette"]]
        stroke: AnyStroke = _STROKES[kind](**{key: self._plain(fields[key]) for key in fields})
        return stroke

    def _fill(self, fill: str | Sprite | Tile | None) -> Fill:
        if isinstance(fill, Tile):
            box = fill.left, fill.top, fill.width, fill.height
            return Fill(sprite=self.sprite(fill.sprite), box=box)
        if isinstance(fill, Sprite):
            return Fill(sprite=self.sprite(fill))
        return Fill(color=label(fill))

    def _plain(self, value: object) -> object:
        if isinstance(value, Sprite):
            return self.sprite(value)
        return label(value) if isinstance(value, str) else value

    def _use(self, name: str) -> bool:
        """Notes that the chunk needs an asset, and says whether the page lacks it."""
        is_new = name not in self.used and name not in self._held
        self.used.add(name)
        return is_new


def _name_of(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()
