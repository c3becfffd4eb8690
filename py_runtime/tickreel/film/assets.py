"""Backdrop layers, images and grids, named by their contents so that each is sent once."""

from dataclasses import dataclass, field

from tickreel.drawing.sprites import Sprite
from tickreel.film.format import AnyStroke, SpriteRef
from tickreel.film.layers import FilmLayer, Strokes, name_of, refer_to


@dataclass
class Unsent:
    """The layers and files that the page does not have yet."""

    layers: dict[str, list[AnyStroke]] = field(default_factory=dict)
    images: dict[str, bytes] = field(default_factory=dict)
    grids: dict[str, bytes] = field(default_factory=dict)


class Assets:
    """The layers, images and grids of a film, each named by its contents."""

    def __init__(self) -> None:
        self.used: set[str] = set()
        self._held: set[str] = set()  # by the page, since the chunk before this one
        self._image_names: dict[bytes, str] = {}
        self._last_layers: list[FilmLayer] = []
        self._unsent = Unsent()

    def start_chunk(self) -> None:
        self._held, self.used = self.used, set()
        self._image_names.clear()

    def take_new(self) -> Unsent:
        new, self._unsent = self._unsent, Unsent()
        return new

    def layers(self, backdrops: list[Strokes]) -> list[str]:
        """Names a tick's layers. One that stays is not encoded again, even in the next chunk."""
        last = self._last_layers
        skipped = {id(layer.painted): layer for layer in last}
        layers = []
        for position, painted in enumerate(backdrops):
            if id(painted) in skipped:
                layers.append(skipped[id(painted)])
            elif position < len(last) and last[position].painted == painted:
                layers.append(last[position])
            else:
                layers.append(FilmLayer(painted, self._name_image))
        self._last_layers = layers
        for layer in layers:
            self._use_layer(layer)
        return [layer.name for layer in layers]

    def sprite(self, sprite: Sprite) -> SpriteRef:
        name = self._name_image(sprite.image)
        if self._use(name):
            self._unsent.images[name] = sprite.image
        return refer_to(sprite, name)

    def _name_image(self, image: bytes) -> str:
        if image not in self._image_names:
            self._image_names[image] = name_of(image)
        return self._image_names[image]

    def _use_layer(self, layer: FilmLayer) -> None:
        if layer.name in self.used:
            return
        if self._use(layer.name):
            self._unsent.layers[layer.name] = layer.strokes
        for name, image in layer.images.items():
            if self._use(name):
                self._unsent.images[name] = image
        for name, grid in layer.grids.items():
            if self._use(name):
                self._unsent.grids[name] = grid

    def _use(self, name: str) -> bool:
        """Notes that the chunk needs an asset, and says whether the page lacks it."""
        is_new = name not in self.used and name not in self._held
        self.used.add(name)
        return is_new
