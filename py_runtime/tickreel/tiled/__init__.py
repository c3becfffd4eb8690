"""Maps drawn in Tiled: `load` reads one, and its `draw` paints it on a scene."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tickreel.tiled.backdrop import Backdrop, Piece
    from tickreel.tiled.files import MapError
    from tickreel.tiled.objects import MapObject
    from tickreel.tiled.properties import ObjectRef
    from tickreel.tiled.reader import load
    from tickreel.tiled.tiled_map import TiledMap, TileLayer
    from tickreel.tiled.tilesets import TileInfo

__all__ = [
    "Backdrop",
    "MapError",
    "MapObject",
    "ObjectRef",
    "Piece",
    "TileInfo",
    "TileLayer",
    "TiledMap",
    "load",
]

# Imported on first use, so that painting a stored backdrop does not load the reader.
_HOMES = {
    "Backdrop": "backdrop",
    "MapError": "files",
    "MapObject": "objects",
    "ObjectRef": "properties",
    "Piece": "backdrop",
    "TileInfo": "tilesets",
    "TileLayer": "tiled_map",
    "TiledMap": "tiled_map",
    "load": "reader",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
