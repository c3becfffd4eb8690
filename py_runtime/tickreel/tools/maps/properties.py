"""Reads custom properties as people type them into Tiled."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tickreel.errors import UsageError
from tickreel.room.world.reading import read_document
from tickreel.sim.authored import Invalid, read_json

Properties = Mapping[str, Any]
_MAX_INLINE_BYTES = 2**20


def is_on(value: object) -> bool:
    """Old maps have no typed properties."""
    return str(value).strip().lower() in ("true", "1", "yes")


def lowered(properties: Properties) -> Properties:
    return {name.strip().lower(): value for name, value in properties.items()}


def names_in(text: object) -> list[str]:
    return [name.strip() for name in str(text).replace("\n", ",").split(",") if name.strip()]


def json_property(properties: Properties, name: str, map: Path, subject: str) -> Any:
    """The property holds JSON, or names a file beside the map that does."""
    text = str(properties[name]).strip()
    try:
        if text.startswith("{"):
            return read_json(text, max_bytes=_MAX_INLINE_BYTES)
        subject = f"{subject}: {text}"
        path = map.parent / text.replace("\\", "/")
        if not path.is_file():  # nor is a pipe, or a name that no file could have
            raise UsageError(f"{subject}: its {name} cannot be read: there is no such file.")
        return read_document(path)
    except Invalid as error:
        raise UsageError(f"{subject}: its {name} is wrong: {error}") from None
    except OSError as error:
        raise UsageError(f"{subject}: its {name} cannot be read: {error.strerror}.") from None
