"""Reads custom properties as people type them into Tiled."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tickreel.errors import UsageError
from tickreel.room.world.reading import read_document
from tickreel.sim.authored import Invalid, read_json
from tickreel.tiled.files import beside

Properties = Mapping[str, Any]
_MAX_INLINE_BYTES = 2**20


def is_on(value: object) -> bool:
    """Old maps have no typed properties."""
    return str(value).strip().lower() in ("true", "1", "yes")


def lowered(properties: Properties) -> Properties:
    return {name.strip().lower(): value for name, value in properties.items()}


def items_of(value: object) -> list[object]:
    """Those of a list property, or else the value alone."""
    return value if isinstance(value, list) else [value]


def names_in(value: object) -> list[str]:
    """A list has a name in each item, and a text has commas or line breaks between them."""
    names = value if isinstance(value, list) else str(value).replace("\n", ",").split(",")
    return [str(name).strip() for name in names if str(name).strip()]


def file_named(text: object, map: Path) -> Path:
    return beside(map, str(text).strip())


def json_property(properties: Properties, name: str, path: Path, subject: str) -> Any:
    """The property holds JSON, or names the file at `path`, which does."""
    text = str(properties[name]).strip()
    try:
        if text.startswith("{"):
            return read_json(text, max_bytes=_MAX_INLINE_BYTES)
        subject = f"{subject}: {text}"
        if not os.path.isfile(path):  # noqa: PTH113 - nor is a pipe, or an impossible name
            raise UsageError(f"{subject}: its {name} cannot be read: there is no such file.")
        return read_document(path)
    except Invalid as error:
        raise UsageError(f"{subject}: its {name} is wrong: {error}") from None
    except OSError as error:
        raise UsageError(f"{subject}: its {name} cannot be read: {error.strerror}.") from None
