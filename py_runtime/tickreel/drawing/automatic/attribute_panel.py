"""The panel of a figure that the program did not draw itself: its attributes."""

from collections import deque
from enum import Enum
from typing import Any

from tickreel.drawing.automatic import mesa
from tickreel.drawing.automatic.findings import Located
from tickreel.drawing.automatic.reading import attributes_of, is_pygame
from tickreel.panels import Table
from tickreel.sim.values.arrays import is_numpy

_MOST_ITEMS = 8
_DEEPEST = 2


def attribute_panel(located: Located) -> Table:
    rows = [
        (_text(name, _DEEPEST).strip("'"), _text(value, 0))
        for name, value in located.attributes.items()
        if not callable(value)
        and not (name == "pos" and value is None)  # which Mesa gives every agent
    ]
    return Table(located.sort, rows or [("x", located.spot.x), ("y", located.spot.y)])


def _text(value: Any, depth: int) -> str:
    """It calls no `repr` of the program's, which may write, or show an address."""
    if is_numpy(value):
        is_small = value.size <= _MOST_ITEMS
        return _text(value.tolist(), depth) if is_small else f"{value.dtype} array {value.shape}"
    if isinstance(value, Enum):
        return str(value._name_)
    if value is None or type(value) in (bool, int, float, complex, str, bytes):
        return repr(value)
    if is_pygame(value, "Rect", "FRect", "Vector2", "Vector3", "Color"):
        return repr(tuple(value))
    if mesa.is_a(value, "Cell"):
        return _text(value.coordinate, depth)
    if type(value) in (list, tuple, deque, set, frozenset, dict):
        return _collection_text(value, depth)
    attributes, name = attributes_of(value) or {}, type(value).__name__
    for key in ("unique_id", "id", "name"):
        if key in attributes and depth < _DEEPEST:
            return f"{name} {_text(attributes[key], _DEEPEST)}"
    is_brief = 0 < len(attributes) <= 3 and depth == 0
    return f"{name} {_collection_text(attributes, 1)}" if is_brief else name


def _collection_text(value: Any, depth: int) -> str:
    if len(value) > _MOST_ITEMS or (value and depth >= _DEEPEST):
        return f"{type(value).__name__} of {len(value):,}"
    if isinstance(value, dict):
        pairs = (f"{_text(key, depth + 1)}: {_text(value[key], depth + 1)}" for key in value)
        return "{" + ", ".join(pairs) + "}"
    items = [_text(item, depth + 1) for item in value]
    if isinstance(value, set | frozenset):
        return "{" + ", ".join(sorted(items)) + "}"
    return ("({})" if isinstance(value, tuple) else "[{}]").format(", ".join(items))
