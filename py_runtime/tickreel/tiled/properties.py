"""Custom properties as Python values."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from tickreel.tiled import schema
from tickreel.tiled.files import MapError, beside
from tickreel.tiled.limits import MAX_NESTING

Properties = dict[str, Any]

_SCALARS: dict[str, type] = {"int": int, "float": float, "bool": bool, "object": int}
_TEXTS = ("string", "color", "file")


@dataclass(frozen=True)
class ObjectRef:
    """A property that points at the object with this id, or at none if it is 0."""

    id: int


def read_properties(owner: schema.WithProperties, path: Path) -> Properties:
    """Colours and files stay text as Tiled wrote them. A class is a dict of the members set."""
    properties = {}
    for entry in _entries(owner):
        try:
            properties[entry.name] = _value(entry, 0)
        except ValueError:
            problem = f"the property {entry.name!r} is not a valid {entry.type}"
            raise MapError(path, f"{problem}: {entry.value!r:.60}") from None
    return properties


def read_files(owner: schema.WithProperties, path: Path) -> dict[str, Path]:
    """Where its properties of the type file lead. They start from the document at `path`."""
    named = (entry for entry in _entries(owner) if entry.type == "file" and entry.value)
    return {entry.name: beside(path, str(entry.value).strip()) for entry in named}


def _entries(owner: schema.WithProperties) -> list[schema.Property]:
    if not isinstance(owner.properties, dict):
        return owner.properties or []
    return [
        schema.Property(name, owner.propertytypes.get(name, "string"), value)
        for name, value in owner.properties.items()
    ]


def _value(entry: schema.Property, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise ValueError
    if entry.type in _SCALARS:
        return _scalar(entry)
    if entry.type in ("class", "list") and isinstance(entry.value, list):
        members = msgspec.convert(entry.value, list[schema.Property])
        if entry.type == "list":
            return [_value(member, depth + 1) for member in members]
        return {member.name: _value(member, depth + 1) for member in members}
    if entry.value is None and entry.type in _TEXTS:
        return ""
    return entry.value


def _scalar(entry: schema.Property) -> Any:
    wanted = _SCALARS[entry.type]
    unset = entry.value in (None, "")
    value = wanted() if unset else msgspec.convert(entry.value, wanted, strict=False)
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError
    return ObjectRef(value) if entry.type == "object" else value
