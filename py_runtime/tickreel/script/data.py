"""The values that scripts work on: JSON data with one type of number, within fixed limits."""

import math
from collections.abc import Mapping
from typing import Any

from tickreel.script.fault import Fault
from tickreel.script.limits import MAX_DATA_UNITS, MAX_DEPTH, MAX_ENTRIES, MAX_NUMBER
from tickreel.sim.authored.wording import is_text, kind_of


def checked_data(value: object, path: str) -> Any:
    """A plain copy with sorted keys and whole numbers as `int`, or a fault at `path`."""
    return Copier(path).copy(value)


def checked_number(number: float, path: str) -> float:
    """A whole number is always an `int`, so that equal numbers are stored as the same bytes."""
    if -MAX_NUMBER <= number <= MAX_NUMBER:
        whole = int(number)
        return whole if whole == number else number
    if isinstance(number, float) and not math.isfinite(number):
        raise Fault(path, "a number is not finite; use numbers within ±10^12")
    raise Fault(path, "a number is beyond ±10^12; keep it smaller")


class Copier:
    """A copier of one value that counts its `units`. It stops at a limit, so a cycle ends it."""

    __slots__ = ("path", "units")

    def __init__(self, path: str) -> None:
        self.path = path
        self.units = 0

    def copy(self, value: Any, depth: int = 1) -> Any:
        if isinstance(value, str):
            return self._text(value)
        self._count(1)
        if value is None or value is True or value is False:
            return value
        if isinstance(value, int):
            return checked_number(value, self.path)
        if isinstance(value, float):
            return checked_number(float(value), self.path)
        if isinstance(value, (list, tuple)):
            self._check_collection(len(value), depth)
            return [self.copy(item, depth + 1) for item in value]
        if isinstance(value, (dict, Mapping)):
            self._check_collection(len(value), depth)
            return self._object(value, depth)
        raise Fault(self.path, f"{kind_of(value)} is not JSON data; convert it first")

    def _object(self, entries: Mapping[Any, Any], depth: int) -> dict[str, Any]:
        for key in entries:
            if not isinstance(key, str):
                raise Fault(self.path, f"an object has {kind_of(key)} as a key; use strings")
        return {self._text(key): self.copy(entries[key], depth + 1) for key in sorted(entries)}

    def _text(self, text: str) -> str:
        self._count(1 + len(text))
        if not text.isascii() and not is_text(text):
            raise Fault(self.path, "a string holds half of a surrogate pair; use whole characters")
        return str.__str__(text)  # the plain string of a subclass, such as an enum

    def _count(self, units: int) -> None:
        self.units += units
        if self.units > MAX_DATA_UNITS:
            problem = f"the value is larger than {MAX_DATA_UNITS:,} units; use a smaller part"
            raise Fault(self.path, problem)

    def _check_collection(self, entries: int, depth: int) -> None:
        if depth > MAX_DEPTH:
            problem = f"the value is nested more than {MAX_DEPTH} levels deep; flatten it"
            raise Fault(self.path, problem)
        if entries > MAX_ENTRIES:
            problem = f"an array or object has more than {MAX_ENTRIES} entries; split it"
            raise Fault(self.path, problem)
