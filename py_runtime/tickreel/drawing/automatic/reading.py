"""Reads attributes, numbers and positions from a program's objects, and changes none of them."""

import contextlib
import inspect
import math
import sys
from functools import cached_property, lru_cache
from typing import Any

from tickreel.drawing.automatic.findings import Point, Spot
from tickreel.sim.values.arrays import is_numpy
from tickreel.sim.values.objects import STATE_READERS

POSITION_NAMES = ("pos", "position", "rect", "location", "x", "y", "row", "col", "column")
_TRUSTED_PACKAGES = ("mesa.", "pygame.")


def attributes_of(value: Any) -> dict[Any, Any] | None:
    """The items of a dict, or what an object has as its state. None for anything else."""
    if type(value) is dict:
        return value
    if isinstance(value, dict):
        return dict(dict.items(value))
    if isinstance(value, tuple):
        names = getattr(type(value), "_fields", None)
        return None if names is None else dict(zip(names, value, strict=False))
    reader = STATE_READERS[type(value)]
    return None if reader is None else reader.attributes(value)


def number_of(value: Any) -> float | None:
    kind = type(value)
    if kind is float or (kind is int and value.bit_length() < 1000):
        return value  # type: ignore[no-any-return]
    if value is not None and is_numpy(value) and value.ndim == 0 and value.dtype.kind in "iuf":
        return int(value) if value.dtype.kind != "f" else float(value)
    return None


def point_of(value: Any) -> Point | None:
    """The first two of two or three coordinates, as a sequence or as `x` and `y`."""
    if type(value) in (tuple, list):
        pair = value[:2] if 2 <= len(value) <= 3 else None
    elif is_numpy(value):
        pair = value.tolist()[:2] if value.shape in ((2,), (3,)) else None
    elif type(value) is complex:
        pair = value.real, value.imag
    elif is_pygame(value, "Vector2", "Vector3"):
        pair = value.x, value.y
    elif attributes := attributes_of(value):
        pair = _coordinates_in(attributes)
    else:
        return None
    return None if pair is None else _point(*pair)


def spot_of(value: Any) -> Spot | None:
    """A point, or the centre and size of a pygame rectangle."""
    if is_pygame(value, "Rect", "FRect"):
        return _rectangle(*value)
    point = point_of(value)
    return None if point is None else Spot(*point)


def is_pygame(value: object, *names: str) -> bool:
    pygame = sys.modules.get("pygame")
    return pygame is not None and any(isinstance(value, getattr(pygame, n, ())) for n in names)


class PositionReader:
    """The reader of objects' positions. It notes when that takes a property of the program's."""

    def __init__(self) -> None:
        self.ran_program_code = False

    def spot(self, value: Any, attributes: dict[Any, Any]) -> Spot | None:
        if properties := _position_properties(type(value)):  # type: ignore[arg-type]
            stored = self._stored_spot(attributes)
            return stored or self._stored_spot(attributes | self._evaluate(value, properties))
        return self._stored_spot(attributes)

    def _evaluate(self, value: Any, properties: dict[str, bool]) -> dict[str, Any]:
        found = {}
        for name, is_trusted in properties.items():
            self.ran_program_code |= not is_trusted
            with contextlib.suppress(Exception):  # such as of an agent that is not yet placed
                found[name] = getattr(value, name)
        return found

    def _stored_spot(self, attributes: dict[Any, Any]) -> Spot | None:
        if (rect := attributes.get("rect")) is not None:
            is_plain = type(rect) in (tuple, list) and len(rect) == 4
            if spot := _rectangle(*rect) if is_plain else spot_of(rect):
                return spot
        if (pair := _coordinates_in(attributes)) and (point := _point(*pair)):
            return Spot(*point)
        for name in ("pos", "position", "location"):
            if name in attributes and (spot := spot_of(attributes[name])):
                return spot
        return None


@lru_cache(maxsize=1024)
def _position_properties(kind: type) -> dict[str, bool]:
    """Each with whether it is known to only read. A cached property would write."""
    found = {}
    for name in POSITION_NAMES:
        member = inspect.getattr_static(kind, name, None)
        is_computed = inspect.isdatadescriptor(member) and not inspect.ismemberdescriptor(member)
        if is_computed and not isinstance(member, cached_property) and not issubclass(kind, tuple):
            module = getattr(getattr(member, "fget", None), "__module__", None)
            found[name] = str(module).startswith(_TRUSTED_PACKAGES)
    return found


def _coordinates_in(attributes: dict[Any, Any]) -> tuple[Any, Any] | None:
    if "x" in attributes and "y" in attributes:
        return attributes["x"], attributes["y"]
    if "row" in attributes:
        return attributes.get("col", attributes.get("column")), attributes["row"]
    return None


def _point(first: Any, second: Any) -> Point | None:
    x, y = number_of(first), number_of(second)
    return None if x is None or y is None or not math.isfinite(x + y) else (x, y)


def _rectangle(left: Any, top: Any, width: Any, height: Any) -> Spot | None:
    corner, size = _point(left, top), _point(width, height)
    if corner is None or size is None:
        return None
    centre = corner[0] + size[0] / 2, corner[1] + size[1] / 2
    return Spot(*centre, (abs(size[0]), abs(size[1])), is_rectangle=True)
