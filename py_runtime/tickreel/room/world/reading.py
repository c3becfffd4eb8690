"""From a file, or a value like one, to a checked world."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tickreel.room.world.checks import check_file, check_world
from tickreel.room.world.format import MAX_FILE_BYTES, WorldFile
from tickreel.room.world.layout import World
from tickreel.sim.authored import (
    Invalid,
    canonical,
    convert,
    read_json,
    read_json_file,
    refuse_newer,
)

WorldSource = Mapping[str, Any] | str | os.PathLike[str]


def read_document(path: Path) -> Any:
    return read_json_file(path, max_bytes=MAX_FILE_BYTES)


def read_world(source: WorldSource) -> Any:
    """Plain data with sorted keys. A dict goes the way of a file, so that both give one world."""
    if not isinstance(source, Mapping):
        return read_document(Path(source))
    try:
        # As short as it can be, or a world whose file is within the limit could pass it here.
        text = json.dumps(dict(source), separators=(",", ":"), ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise Invalid("", f"a world holds only what JSON has: {error}") from None
    return read_json(text, max_bytes=MAX_FILE_BYTES)


def revision_of(data: Any) -> str:
    return hashlib.blake2b(canonical(data).encode(), digest_size=8).hexdigest()


def open_world(data: Any) -> World:
    refuse_newer(data, "world")
    file = convert(data, WorldFile)
    check_file(file)
    world = World(file, revision_of(data))
    check_world(world)
    return world
