"""The first pass over a script: an owned copy that is plain JSON data, and not too much of it."""

from typing import Any

from tickreel.script.data import checked_number
from tickreel.script.fault import Fault
from tickreel.script.limits import MAX_DEPTH, MAX_ENTRIES, MAX_SOURCE_UNITS
from tickreel.sim.authored import Invalid
from tickreel.sim.authored.wording import is_text, kind_of
from tickreel.sim.values.paths import json_path

TOO_DEEP = f"this is nested more than {MAX_DEPTH} levels deep; keep a part in a local with let"

# A node takes two levels of JSON, so only a script far past MAX_DEPTH gets here.
_MAX_NESTING = 3 * MAX_DEPTH


def plain_source(source: object) -> Any:
    """A copy with sorted keys and whole numbers as `int`."""
    return _SourceCopier().copy(source, "", ())


class _SourceCopier:
    """A copier of a script's source that counts its units."""

    def __init__(self) -> None:
        self._units = 0

    def copy(self, value: Any, path: str, holders: tuple[int, ...]) -> Any:
        kind = type(value)
        if kind is str:
            return self._text(value, path)
        self._count(1, path)
        if value is None or kind is bool:
            return value
        if kind is int or kind is float:
            try:
                return checked_number(value, path)
            except Fault as fault:
                raise Invalid(path, fault.problem) from None
        if kind is list or kind is dict:
            return self._collection(value, path, holders)
        raise Invalid(path, f"{kind_of(value)} is not JSON data; write the script as plain JSON")

    def _collection(self, value: Any, path: str, holders: tuple[int, ...]) -> Any:
        if id(value) in holders:
            raise Invalid(path, "this contains itself; write the script as plain JSON")
        if len(holders) > _MAX_NESTING:
            raise Invalid(path, TOO_DEEP)
        if len(value) > MAX_ENTRIES:
            raise Invalid(path, f"this has more than {MAX_ENTRIES} entries; split it")
        holders = (*holders, id(value))
        if type(value) is list:
            return [
                self.copy(item, json_path(path, index), holders) for index, item in enumerate(value)
            ]
        for key in value:
            if type(key) is not str:
                raise Invalid(path, f"this has {kind_of(key)} as a key; use strings")
        return {
            self._text(key, path): self.copy(value[key], json_path(path, key), holders)
            for key in sorted(value)
        }

    def _text(self, text: str, path: str) -> str:
        self._count(1 + len(text), path)
        if not is_text(text):
            raise Invalid(path, "a string holds half of a surrogate pair; use whole characters")
        return text

    def _count(self, units: int, path: str) -> None:
        self._units += units
        if self._units > MAX_SOURCE_UNITS:
            raise Invalid(path, f"the script passes {MAX_SOURCE_UNITS:,} units here; shorten it")
