"""Tiled's own `.world` files, each of which stands for several maps."""

import os
import re
from pathlib import Path

from msgspec import Struct

from tickreel.errors import UsageError
from tickreel.room.importer.properties import file_named
from tickreel.sim.authored import Invalid, convert, read_json_file

_MAX_BYTES = 2**20
_GROUP_NAME = re.compile(r"\(\?<\w+>")  # Python spells these differently, and none is needed


class _ListedMap(Struct, rename="camel"):
    file_name: str


class _MapPattern(Struct):
    regexp: str


class _TiledWorld(Struct):
    maps: list[_ListedMap] | None = None
    patterns: list[_MapPattern] | None = None


def maps_in(path: Path) -> list[Path]:
    """The listed maps come first, and then those beside the file that a pattern matches."""
    if path.suffix.lower() != ".world":
        return [path]
    try:
        world = convert(read_json_file(path, max_bytes=_MAX_BYTES), _TiledWorld)
    except Invalid as error:
        raise UsageError(f"{path}: {error}") from None
    maps = [file_named(each.file_name, path) for each in world.maps or ()]
    for each in maps:
        if not os.path.isfile(each):  # noqa: PTH113 - False too for a name that no file could have
            raise UsageError(f"{path} lists {each}, and there is no such file.")
    for pattern in world.patterns or ():
        maps += _matching(pattern.regexp, path)
    if not maps:
        raise UsageError(f"{path} lists no maps, and no pattern matches one; name the maps.")
    return maps


def _matching(regexp: str, world: Path) -> list[Path]:
    try:
        pattern = re.compile(_GROUP_NAME.sub("(", regexp))
    except (re.error, OverflowError, RecursionError) as error:
        raise UsageError(f"{world}: a pattern cannot be read ({error}); correct it.") from None
    if pattern.groups != 2:
        raise UsageError(f"{world}: a pattern needs two groups, for x and y; correct it.")
    beside = (file for file in world.parent.iterdir() if not file.name.startswith("."))
    return sorted(file for file in beside if pattern.search(file.name) and file.is_file())
