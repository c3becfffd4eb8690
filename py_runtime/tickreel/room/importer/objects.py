"""An object of a map, as an object of a world."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from tickreel.errors import UsageError
from tickreel.room.importer.behaviors import behavior_of
from tickreel.room.importer.entries import (
    BODIES,
    PROPERTIES,
    ChestEntry,
    MapEntry,
    MapObjects,
    slug_of,
)
from tickreel.room.importer.properties import Properties, is_on, items_of, names_in
from tickreel.room.world.format import LOCKS, NO_LOOK
from tickreel.tiled import MapObject, ObjectRef

_REQUIREMENT_BY_KIND = {"item": "carrying", "plate": "occupied", "area": "occupied"}
_VANISHING = ("door", "gate", "item", *BODIES)
_SWITCHES = {"door": "open", "chest": "claimable", "prop": "solid"}
_NUMBERS = ("speed", "pause", "height", "rises_to", "mass", "friction")
_PARTS_OF_A_TILE = 4  # a line that is drawn by hand still ends flush with a shore


def object_of(member: MapEntry, map_objects: MapObjects) -> dict[str, Any]:
    source, properties = member.source, member.properties
    made: dict[str, Any] = {"kind": member.kind, "place": member.place, "at": member.at}
    made["name"] = source.name.strip()[:80] or f"the {member.kind}"
    if member.size != (1, 1):
        made["size"] = member.size
    if properties.get("look"):
        made["look"] = properties["look"]
    elif source.visible and source.piece is not None and member.kind in _VANISHING:
        made["art"] = source.piece
    elif source.piece is not None or not source.visible:
        made["look"] = NO_LOOK  # a picture that never changes stays in its layer of the backdrop
    if properties.get("finish"):
        made["finishes"] = {"active": properties["finish"]}
    if (switch := _SWITCHES.get(member.kind, "")) in properties:
        made[switch] = is_on(properties[switch])
    if member.kind == "prop" and is_on(properties.get("walkable")):
        made["solid"] = False
    if key := LOCKS.get(member.kind):
        made[key] = requirements_of(properties, key, member.place, map_objects, member.label)
    if made.get("opens_when") == {}:
        raise UsageError(
            f"{member.label}: give it `opens_when`, with a plate, an area or a scripted object."
        )
    return made | (_motion_of if member.kind in BODIES else _particulars)(member, map_objects)


def is_obstacle(made: dict[str, Any]) -> bool:
    return made.get("solid", True) and made["kind"] in ("prop", "door", "gate", "chest", "speaker")


def requirements_of(
    properties: Properties, name: str, place: str, map_objects: MapObjects, subject: str
) -> dict[str, list[str]]:
    """What is asked of each follows from what it is: to be carried, stood on or active."""
    required: dict[str, list[str]] = {}
    for target in _targets(properties, name, place, map_objects, subject):
        required.setdefault(_REQUIREMENT_BY_KIND.get(target.kind, "active"), []).append(target.id)
    return required


def _particulars(member: MapEntry, map_objects: MapObjects) -> dict[str, Any]:
    properties = member.properties
    match member.kind:
        case "plate" | "area":
            listeners = list(
                _targets(properties, "notifies", member.place, map_objects, member.label)
            )
            if any(each.kind == "gate" for each in listeners):
                raise UsageError(
                    f"{member.label}: it cannot notify a gate; name it in the gate's `opens_when`."
                )
            return {"notifies": [each.id for each in listeners]}
        case "chest":
            holds = {item.id: {"name": item.name} for item in member.stored_items()}
            capacity = str(properties.get("capacity", max(8, len(holds)))).removesuffix(".0")
            return {
                "holds": holds,
                "capacity": int(capacity) if capacity.isdecimal() else capacity,
                "owner": properties.get("owner") or None,
            }
        case "portal":
            to = _destination(member, map_objects)
            return {"to": to | _arrival_cell(member, to["place"], map_objects)}
        case "speaker":
            lines = "\n".join(map(str, items_of(properties.get("lines", "")))).splitlines()
            return {"lines": [line for line in lines if line.strip()]}
        case "prop":
            file = map_objects.maps[member.place].path
            return {"behavior": behavior_of(member.source, file, member.label)}
    return {}


def _references(properties: Properties, name: str) -> Iterator[ObjectRef | str]:
    """A link holds one object, so `requires2` and the like count too."""
    for key in sorted(properties):
        if key.rstrip("0123456789_ ") != name:
            continue
        value = properties[key]
        for item in items_of(value) if isinstance(value, list | ObjectRef) else names_in(value):
            if not isinstance(item, ObjectRef):
                yield from names_in([item])
            elif item.id:  # 0 is a link that has not been set
                yield item


def _targets(
    properties: Properties, name: str, place: str, map_objects: MapObjects, subject: str
) -> Iterator[MapEntry | ChestEntry]:
    for reference in _references(properties, name):
        target = map_objects.find(reference, place, subject)
        if target is None or target.kind == "spawn":
            what = (
                f"the object with id {reference.id}"
                if isinstance(reference, ObjectRef)
                else repr(reference)
            )
            raise UsageError(
                f"{subject}: its {name} names {what}, which is missing or has no such class."
            )
        yield target


def _destination(member: MapEntry, map_objects: MapObjects) -> dict[str, Any]:
    to = member.properties.get("to")
    if not to:
        raise UsageError(f"{member.label}: give it a property `to`, with a map or a spawn.")
    if not isinstance(to, ObjectRef):
        for place in (slug_of(str(to)), slug_of(PureWindowsPath(str(to)).stem)):
            if place in map_objects.maps:
                return {"place": place}
    target = map_objects.find(to, member.place, member.label)
    if not isinstance(target, MapEntry) or target.kind != "spawn":
        raise UsageError(
            f"{member.label}: its `to` is neither a spawn nor one of the maps "
            f"({', '.join(map_objects.maps)}); import every map of the world in one command."
        )
    return {"place": target.place, "at": target.at}


def _arrival_cell(member: MapEntry, place: str, map_objects: MapObjects) -> dict[str, Any]:
    """A link stays within the portal's map, and a name is looked for where it leads."""
    for reference in _references(member.properties, "cargo_at"):
        within = member.place if isinstance(reference, ObjectRef) else place
        target = map_objects.find(reference, within, member.label)
        if not isinstance(target, MapEntry) or target.place != place:
            raise UsageError(f"{member.label}: its `cargo_at` must name an area in {place!r}.")
        return {"cargo_at": target.at}
    return {}


def _motion_of(member: MapEntry, map_objects: MapObjects) -> dict[str, Any]:
    """How a body moves: its numbers, and the line that is its path."""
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
