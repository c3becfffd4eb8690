"""The behavior that an object's properties give it. Other engines use the same names."""

import dataclasses
import difflib
from functools import cache
from pathlib import Path
from typing import Any, get_args

from tickreel.room.behavior.profiles import Profile
from tickreel.room.behavior.trial import response_kind
from tickreel.room.importer.properties import file_named, json_property, lowered
from tickreel.room.world.reading import read_document
from tickreel.sim.authored import Invalid
from tickreel.sim.values.text import quote
from tickreel.tiled import MapObject, TiledMap

BEHAVIOR_PROPERTIES = ("behavior", "script", "module")
_KINDS = [profile.__struct_config__.tag for profile in get_args(Profile)]


def behavior_of(source: MapObject, map: Path, label: str) -> Any:
    properties = lowered(source.properties)
    given = str(properties.get("behavior") or "").strip()
    if _is_json(given):
        behavior = json_property(properties, "behavior", _file_of(source, "behavior", map), label)
    else:
        behavior = {"kind": given} if given else {}
    if isinstance(behavior, dict) and properties.get("module"):
        behavior = {"kind": "module", **behavior, "module": properties["module"]}
    if isinstance(behavior, dict) and properties.get("script"):
        script = json_property(properties, "script", _file_of(source, "script", map), label)
        behavior = {"kind": response_kind(script), **behavior, "script": script}
    return behavior or None


def without_foreign_behaviors(map: TiledMap) -> TiledMap:
    """Each `script` or `behavior` of another engine becomes a warning."""
    objects, warnings = [], list(map.warnings)
    holds_script = cache(_holds_script)

    def is_foreign(source: MapObject, name: str, text: str) -> bool:
        if not text or _is_json(text):  # JSON is ours, so that a mistake in it is refused
            return False
        if name == "script":
            return not holds_script(_file_of(source, name, map.path))
        is_prop = (source.kind or source.layer_kind).strip().lower() == "prop"
        return name == "behavior" and not (
            is_prop or difflib.get_close_matches(text, _KINDS, 1, 0.8)
        )

    for source in map.objects:
        kept = dict(source.properties)
        for key, value in source.properties.items():
            name, text = key.strip().lower(), str(value or "").strip()
            if name in BEHAVIOR_PROPERTIES and is_foreign(source, name, text):
                del kept[key]
                problem = f"has the {name} {quote(text)}, which is not Tickreel's and is left out"
                warnings.append(f"{label_of(source, map.path)} {problem}")
        is_whole = len(kept) == len(source.properties)
        objects.append(source if is_whole else dataclasses.replace(source, properties=kept))
    return dataclasses.replace(map, objects=objects, warnings=warnings)


def label_of(source: MapObject, map: Path) -> str:
    return f"{map}: the object {source.name or source.kind!r} (id {source.id})"


def _is_json(text: str) -> bool:
    return text.startswith("{") or text.lower().endswith(".json")


def _holds_script(file: Path) -> bool:
    """Whether a file that is not named like JSON is one of our scripts all the same."""
    try:
        data = read_document(file) if file.is_file() else None
    except (Invalid, OSError, ValueError):
        return False
    return isinstance(data, dict) and "hooks" in data


def _file_of(source: MapObject, name: str, map: Path) -> Path:
    typed: Path | None = lowered(source.files).get(name)
    return typed or file_named(lowered(source.properties)[name], map)
