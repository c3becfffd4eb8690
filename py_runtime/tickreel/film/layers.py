"""Turns what a scene painted into a layer of film, which is named by its contents."""

import hashlib
from array import array
from collections.abc import Callable
from typing import Any

import msgspec

from tickreel.drawing.heatmaps import ColorScale
from tickreel.drawing.sprites import Solid, Sprite, Tile
from tickreel.film.format import (
    AnyStroke,
    Fill,
    FilmImage,
    FilmScale,
    FilmSolid,
    Rect,
    SpriteRef,
    Text,
    Tiles,
    Wall,
)
from tickreel.sim.tick import MAX_LABEL
from tickreel.sim.values.text import storable

Strokes = list[dict[str, Any]]
Refer = Callable[[Sprite], SpriteRef]

_STROKES: dict[str, Any] = {"wall": Wall, "rect": Rect, "image": FilmImage, "text": Text}


class FilmLayer:
    """One layer of a backdrop. `images` and `grids` are the bytes that its strokes name."""

    def __init__(self, painted: Strokes, name_image: Callable[[bytes], str]) -> None:
        self.painted = painted
        self.images: dict[str, bytes] = {}
        self.grids: dict[str, bytes] = {}
        self._name_image = name_image
        self.strokes = [self._stroke(**stroke) for stroke in painted]
        self.name = name_of(msgspec.msgpack.encode(self.strokes))

    def _stroke(self, kind: str, **fields: Any) -> AnyStroke:
        if kind == "tiles":
            return self._tiles(**fields)
        stroke: AnyStroke = _STROKES[kind](**{key: self._plain(fields[key]) for key in fields})
        return stroke

    def _tiles(
        self, rows: list[list[int]], palette: list[Any], solids: dict[int, Solid], **plain: Any
    ) -> Tiles:
        columns = max(map(len, rows), default=0)
        cells = array("B" if len(palette) < 2**8 else "H" if len(palette) < 2**16 else "I")
        for row in rows:
            cells.fromlist(row)
            cells.fromlist([0] * (columns - len(row)))
        grid = cells.tobytes()
        name = name_of(grid, kind=b"grid")
        self.grids[name] = grid
        return Tiles(
            **plain,
            palette=[_film_fill(fill, self._sprite) for fill in palette],
            columns=columns,
            rows=len(rows),
            grid=name,
            solids=[(cell, film_solid(solid, self._sprite)) for cell, solid in solids.items()],
        )

    def _plain(self, value: object) -> object:
        if isinstance(value, Sprite):
            return self._sprite(value)
        if isinstance(value, ColorScale):
            return FilmScale(label(value.name), value.low, value.high, list(value.colors))
        return label(value) if isinstance(value, str) else value

    def _sprite(self, sprite: Sprite) -> SpriteRef:
        name = self._name_image(sprite.image)
        self.images[name] = sprite.image
        return refer_to(sprite, name)


def film_solid(solid: Solid, refer: Refer) -> FilmSolid:
    top, side = (
        None if face is None else _film_fill(face, refer) for face in (solid.top, solid.side)
    )
    return FilmSolid(solid.height, solid.form, top, side)


def _film_fill(fill: Any, refer: Refer) -> Fill:
    if isinstance(fill, Tile):
        return Fill(sprite=refer(fill.sprite), box=(fill.left, fill.top, fill.width, fill.height))
    if isinstance(fill, Sprite):
        return Fill(sprite=refer(fill))
    return Fill(color=label(fill))


def refer_to(sprite: Sprite, image_name: str) -> SpriteRef:
    flips = sprite.flip_x, sprite.flip_y, sprite.transpose
    return SpriteRef(image_name, sprite.area, *flips, sprite.transparent)


def label(text: str | None) -> str | None:
    return None if text is None else storable(text, MAX_LABEL)


def name_of(data: bytes, kind: bytes = b"") -> str:
    return hashlib.blake2b(data, digest_size=12, person=kind).hexdigest()
