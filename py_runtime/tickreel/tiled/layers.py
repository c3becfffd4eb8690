"""The tree of layers as a list, each with what its groups pass on to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from tickreel.tiled import limits, schema
from tickreel.tiled.files import MapError, MapFiles
from tickreel.tiled.properties import Properties, read_properties

_TYPES = ("tilelayer", "objectgroup", "imagelayer", "group")
_NO_TINT = ("", "#ffffff", "#ffffffff")


@dataclass(frozen=True)
class PlacedLayer:
    """A layer with what its groups pass on to it. `x` and `y` are its offset in pixels."""

    data: schema.RawLayer
    kind: str = ""
    properties: Properties = field(default_factory=dict)
    visible: bool = True
    opacity: float = 1.0
    x: float = 0.0
    y: float = 0.0

    @property
    def title(self) -> str:
        return f"the layer {self.data.name!r}"


def flatten(layers: list[schema.RawLayer], files: MapFiles) -> list[PlacedLayer]:
    """All but the groups, the lowest first."""
    flat = []
    for layer in _within(PlacedLayer(schema.RawLayer("group", layers=layers)), files, 0):
        flat.append(layer)
        if len(flat) > limits.MAX_LAYERS:
            problem = f"the map has more than {limits.MAX_LAYERS:,} layers; merge some"
            raise MapError(files.map_path, problem)
    return flat


def clamp_opacity(opacity: float) -> float:
    return min(1.0, max(0.0, opacity))


def _within(group: PlacedLayer, files: MapFiles, depth: int) -> Iterator[PlacedLayer]:
    if depth > limits.MAX_NESTING:
        raise MapError(files.map_path, f"groups are nested more than {limits.MAX_NESTING} deep")
    for data in group.data.layers:
        layer = PlacedLayer(
            data,
            kind=data.class_ or group.kind,
            properties=group.properties | read_properties(data, files.map_path),
            visible=group.visible and data.visible,
            opacity=group.opacity * clamp_opacity(data.opacity),
            x=group.x + data.offsetx,
            y=group.y + data.offsety,
        )
        files.count_details(len(layer.properties))
        if data.type not in _TYPES:
            raise MapError(files.map_path, f"{layer.title} has the unknown type {data.type!r}")
        if layer.visible:
            _warn_of_effects(layer, files)
        if data.type == "group":
            yield from _within(layer, files, depth + 1)
        else:
            yield layer


def _warn_of_effects(layer: PlacedLayer, files: MapFiles) -> None:
    data = layer.data
    effects = {
        "tint": data.tintcolor.lower() not in _NO_TINT,
        "parallax": (data.parallaxx, data.parallaxy) != (1, 1),
        "blend mode": data.mode != "normal",
    }
    for effect, used in effects.items():
        if used:
            files.warn(files.map_path, f"{layer.title} is shown without its {effect}")
