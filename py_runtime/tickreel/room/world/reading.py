"""From a file, or a value like one, to a checked world."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tickreel.room.world.checks import check_file, check_world
from tickreel.room.world.format import MAX_FILE_BYTES, WorldFile
from tickreel.room.world.layout import World
from tickreel.room.world.sizes import check_sizes
from tickreel.sim.authored import (
    Invalid,
    ParsedJson,
    content_hash,
    convert,
    refuse_newer,
)
from tickreel.sim.values.wire import MAX_VALUES

WorldSource = Mapping[str, Any] | str | os.PathLike[str]


def read_document(path: Path) -> Any:
    with path.open("rb") as file:
        return parse_document(file.read(MAX_FILE_BYTES + 1))


def parse_document(data: bytes | str) -> Any:
    """A world, script, graph or chart as plain data. What is far too large is refused early."""
    # A world is a run's config, which has the same limit on values.
    parsed = ParsedJson(data, max_bytes=MAX_FILE_BYTES, max_values=MAX_VALUES)
    check_sizes(parsed)
    return parsed.value()


def read_world(source: WorldSource) -> Any:
    """Plain data with sorted keys. A dict goes the way of a file, so that both give one world."""
    if not isinstance(source, Mapping):
        return read_document(Path(source))
    try:
        # As short as it can be, or a world whose file is within the limit could pass it here.
        text = json.dumps(dict(source), separators=(",", ":"), ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise Invalid("", f"a world holds only what JSON has: {error}") from None
    return parse_document(text)


def open_world(data: Any) -> World:
    refuse_newer(data, "world")
    file = convert(data, WorldFile)
    check_file(file)
    world = World(file, content_hash(data))
    check_world(world)
    return world
