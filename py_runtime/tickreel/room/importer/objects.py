"""An object of a map, as an object of a world."""

from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

from tickreel.errors import UsageError
from tickreel.room.importer.behaviors import behavior_of
from tickreel.room.importer.bodies import motion_of
from tickreel.room.importer.entries import BODIES, ChestEntry, MapEntry, MapObjects, slug_of
from tickreel.room.importer.properties import Properties, is_on, items_of, names_in
from tickreel.room.world.format import NO_LOOK
from tickreel.tiled import ObjectRef

_REQUIREMENT_BY_KIND = {"item": "carrying", "plate": "occupied", "area": "occupied"}
_VANISHING = ("door", "gate", "item", *BODIES)
_SWITCHES = {"door": "open", "chest": "claimable", "prop": "solid"}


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
    if member.kind in ("door", "item", "portal", "speaker", "gate"):
        key = "opens_when" if member.kind == "gate" else "requires"
        made[key] = requirements_of(properties, key, member.place, map_objects, member.label)
    if made.get("opens_when") == {}:
        raise UsageError(
            f"{member.label}: give it `opens_when`, with a plate, an area or a scripted object."
        )
    if member.kind in ("platform", "sliding-gate"):
        made["runs_when"] = requirements_of(
            properties, "runs_when", member.place, map_objects, member.label
        )
    return made | (motion_of if member.kind in BODIES else _particulars)(member, map_objects)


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
            return {
                "behavior": behavior_of(
                    member.source, map_objects.maps[member.place].path, member.label
                )
            }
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
