"""Refuses a file that is far past its limits, before seconds go into its values one by one.

Nothing is refused here that the later checks would let through.
"""

from collections.abc import Iterator
from typing import Any

from msgspec import inspect

from tickreel.room.world.format import WorldFile
from tickreel.sim.authored import Invalid, ParsedJson, refuse_newer
from tickreel.sim.values.paths import json_path

_MAX_OTHER_VALUES = 2**19  # the 1 MiB of a chart holds no more, and a script or graph far fewer
_FEW_VALUES = 2**16  # quickly checked, and more than any script, graph or configuration has


def check_sizes(parsed: ParsedJson) -> None:
    if parsed.values <= _FEW_VALUES:
        return
    fields = dict(_pairs(parsed.raw))
    if "places" not in fields and "objects" not in fields:
        parsed.check_values(_MAX_OTHER_VALUES)
        return
    refuse_newer(fields, "world")
    _check_tables(fields)
    for steps, part in _small_parts(fields):
        if _has_many_values(part):
            problem = f"this holds more than {_FEW_VALUES:,} values; make it smaller"
            raise Invalid(json_path("", *steps), problem)


def _check_tables(fields: dict[str, Any]) -> None:
    world = inspect.type_info(WorldFile)
    assert isinstance(world, inspect.StructType)
    for field in world.fields:
        table, most = fields.get(field.name), getattr(field.type, "max_length", None)
        if most is not None and isinstance(table, list | tuple) and len(table) > most:
            raise Invalid(field.name, f"must have at most {most} entries, not {len(table)}")


def _small_parts(fields: dict[str, Any]) -> Iterator[tuple[tuple[str, ...], object]]:
    """Those whose types let anything through, with their paths."""
    for table in ("packages", "blueprints"):
        for name, part in _pairs(fields.get(table)):
            yield (table, name), part
    for name, each in _pairs(fields.get("objects")):
        for key, part in _pairs(dict(_pairs(each)).get("behavior")):
            if key in ("script", "graph", "configuration"):
                yield ("objects", name, "behavior", key), part


def _has_many_values(part: object) -> bool:
    count, waiting = 0, [part]
    while waiting:
        item = waiting.pop()
        if type(item) is list or type(item) is tuple:
            count += len(item)
            if count > _FEW_VALUES:
                return True
            waiting += item if type(item) is list else [value for _, value in item]
    return False


def _pairs(raw: object) -> tuple[tuple[str, Any], ...]:
    return raw if isinstance(raw, tuple) else ()
