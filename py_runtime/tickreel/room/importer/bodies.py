"""How an object of a map moves: its numbers, and the line that is its path."""

from typing import Any

from tickreel.errors import UsageError
from tickreel.room.importer.entries import PROPERTIES, MapEntry, MapObjects
from tickreel.room.importer.properties import is_on
from tickreel.tiled import MapObject, ObjectRef

_NUMBERS = ("speed", "pause", "height", "rises_to", "mass", "friction")
_PARTS_OF_A_TILE = 4  # a line that is drawn by hand still ends flush with a shore


def motion_of(member: MapEntry, map_objects: MapObjects) -> dict[str, Any]:
    given = {key: each for key, each in member.properties.items() if key in PROPERTIES[member.kind]}
    made: dict[str, Any] = {key: _number(member, key) for key in _NUMBERS if key in given}
    if "cargo" in given:
        made["cargo"] = is_on(given["cargo"])
    if (line := _line_of(member, given.get("path"), map_objects)) is not None:
        (x, y), *rest = line.outline
        made["path"] = [[_snapped(across - x), _snapped(down - y)] for across, down in rest]
        made["loop"] = line.shape == "polygon"
    if "rises_to" in made:
        made["path"] = made.get("path") or [[0, 0]]
        made["path"][-1].append(made.pop("rises_to"))
    return made


def _number(member: MapEntry, key: str) -> float:
    try:
        return float(member.properties[key])
    except (TypeError, ValueError):
        raise UsageError(f"{member.label}: its {key} must be a number, such as 1.5.") from None


def _line_of(member: MapEntry, reference: object, map_objects: MapObjects) -> MapObject | None:
    objects = map_objects.maps[member.place].objects
    if isinstance(reference, ObjectRef) and reference.id:
        named = [each for each in objects if each.id == reference.id]
    elif isinstance(reference, str) and reference.strip():
        wanted = reference.strip().casefold()
        named = [each for each in objects if each.name.strip().casefold() == wanted]
    else:
        return None
    lines = [each for each in named if each.shape in ("polyline", "polygon") and each.outline]
    if len(lines) != 1:
        raise UsageError(f"{member.label}: its path must name one polyline or polygon of its map.")
    return lines[0]


def _snapped(tiles: float) -> float:
    return round(tiles * _PARTS_OF_A_TILE) / _PARTS_OF_A_TILE
